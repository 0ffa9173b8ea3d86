#include "common/spec.h"

#include <algorithm>
#include <cstring>

#include "common/errors.h"

namespace polyseme {
namespace {

std::string placeOf(const std::string& path, const std::string& name) {
  return path + ": tensor " + name;
}

std::string toString(const Shape& shape) {
  std::string sizes;
  for (const auto size : shape) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  return "[" + sizes + "]";
}

File asFile(const std::vector<float>& values) {
  return {.size = std::ssize(values) * int64_t{sizeof(float)},
          .read = [&values](int64_t offset, void* to, int64_t bytes) {
            std::memcpy(to, &values[offset / sizeof(float)], bytes);
            return true;
          }};
}

}  // namespace

const TensorSource& findTensor(const TensorSources& sources, const std::string& name,
                               const Shape& shape) {
  const auto found = sources.find(name);
  if (found == sources.end()) {
    const auto path = sources.empty() ? "" : sources.begin()->second.path;
    reportDamage(placeOf(path, name) + " is missing.");
  }
  const auto& source = found->second;
  if (source.shape != shape) {
    reportDamage(placeOf(source.path, name) + " has shape " + toString(source.shape) +
                 "; expected " + toString(shape) + ".");
  }
  return source;
}

TensorReader::TensorReader(const TensorSource& source, const std::string& name)
    : place_(placeOf(source.path, name)), dtype_(source.dtype), byteOffset_(source.byteOffset) {
  static const std::map<std::string, int64_t> bytes{{"F32", 4}, {"F16", 2}, {"BF16", 2}, {"I8", 1}};
  if (!bytes.contains(dtype_)) {
    reportDamage(place_ + " is of type " + dtype_ + "; expected F32, F16, BF16 or I8.");
  }
  elementBytes_ = bytes.at(dtype_);

  double count = 1;  // as a double, so that a hostile shape cannot overflow
  for (const auto size : source.shape) count = std::min(count * static_cast<double>(size), 1e30);
  if (source.path.empty() && count != static_cast<double>(source.values.size())) {
    reportDamage("Tensor " + name + " has values that do not fill its shape.");
  }
  file_ = source.path.empty() ? asFile(source.values) : openFile(source.path);
  if (count * static_cast<double>(elementBytes_) > static_cast<double>(file_.size - byteOffset_)) {
    reportDamage(source.path + ": the file ends inside tensor " + name + ".");
  }
  size_ = static_cast<int64_t>(count);
}

void TensorReader::read(int64_t first, int64_t count, void* to) const {
  if (count > 0 && !file_.read(byteOffset_ + (first * elementBytes_), to, count * elementBytes_)) {
    reportDamage(place_ + " cannot be read.");
  }
}

void TensorReader::reportNotFinite() const { reportDamage(place_ + " holds NaN or infinity."); }

}  // namespace polyseme
