#include "core/weights.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace polyseme::core {
namespace {

float fromHalf(uint16_t bits) {
  if ((bits & 0x7C00) == 0x7C00) return INFINITY;
  const auto size = std::bit_cast<float>((bits & 0x7FFFU) << 13) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -size : size;
}

template <typename Stored>
void readConverted(const TensorReader& reader, int64_t first, int64_t count, float* to,
                   auto convert) {
  std::vector<Stored> stored(count);
  reader.read(first, count, stored.data());
  std::ranges::transform(stored, to, convert);
}

}  // namespace

void readFloats(const TensorReader& reader, int64_t first, int64_t count, float* to) {
  if (reader.dtype() == "F32") {
    reader.read(first, count, to);
  } else if (reader.dtype() == "I8") {
    readConverted<int8_t>(reader, first, count, to, [](float x) { return x; });
  } else if (reader.dtype() == "F16") {
    readConverted<uint16_t>(reader, first, count, to, fromHalf);
  } else {
    readConverted<uint16_t>(reader, first, count, to,
                            [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
  }
  int damaged = 0;
  for (int64_t i = 0; i < count; ++i) damaged |= !std::isfinite(to[i]);
  if (damaged) reader.reportNotFinite();
}

TensorReader Weights::open(const std::string& name, const Shape& shape) const {
  return {findTensor(sources, name, shape), name};
}

std::vector<float> Weights::take(const std::string& name, const Shape& shape) const {
  const auto reader = open(name, shape);
  std::vector<float> values(padded(reader.size()));
  readFloats(reader, 0, reader.size(), values.data());
  if (reader.dtype() == "I8" && shape.size() == 2) {
    const auto scales = take(name + ".scales", {shape[0]});
    for (int64_t i = 0; i < reader.size(); ++i) values[i] *= scales[i / shape[1]];
  }
  return values;
}

Table::Table(const Weights& weights, const std::string& name, int64_t rows, int64_t width)
    : kernels_(weights.kernels), width_(width) {
  const auto reader = weights.open(name, {rows, width});
  if (reader.dtype() == "I8") scales_ = weights.take(name + ".scales", {rows});
  rowBytes_ = width * (isInt8() ? 1 : int64_t{sizeof(float)});
  if (kFilesAreInMemory && !weights.sources.at(name).path.empty()) {
    reader_ = reader;
    rows_ = allocate(rowBytes_);
  } else {
    rows_ = allocate(rows * rowBytes_);
    readRows(reader, 0, rows, rows_.get());
  }
}

void Table::readRows(const TensorReader& reader, int64_t first, int64_t count,
                     std::byte* to) const {
  if (isInt8()) return reader.read(first * width_, count * width_, to);
  readFloats(reader, first * width_, count * width_, reinterpret_cast<float*>(to));
}

const std::byte* Table::row(int64_t id) const {
  if (!reader_) return rows_.get() + (id * rowBytes_);
  readRows(*reader_, id, 1, rows_.get());
  return rows_.get();
}

void Table::fetch(int64_t id) const {
  if (reader_) return;
  for (int64_t byte = 0; byte < rowBytes_; byte += 64) __builtin_prefetch(row(id) + byte, 0, 2);
  if (isInt8()) __builtin_prefetch(&scales_[id], 0, 2);
}

void Table::addRow(int64_t id, float* sum) const {
  if (!isInt8()) return kernels_.addFloats(sum, reinterpret_cast<const float*>(row(id)), 1, width_);
  kernels_.addBytes(sum, reinterpret_cast<const int8_t*>(row(id)), scales_[id], width_);
}

float Table::dot(int64_t id, const float* x) const {
  if (!isInt8()) return kernels_.dotFloats(x, reinterpret_cast<const float*>(row(id)), width_);
  return kernels_.dotBytes(x, reinterpret_cast<const int8_t*>(row(id)), width_) * scales_[id];
}

}  // namespace polyseme::core
