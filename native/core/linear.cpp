#include "core/linear.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/errors.h"
#include "common/halves.h"

namespace polyseme::core {
namespace {

// Few enough that a block's products stay in the L2 cache, and a whole number of any kernel's
// tiles.
constexpr int64_t kBlockRows = 120;
// With more, a sum of products could overflow.
constexpr int64_t kMostInputs = 1 << 16;

// Calls step(first, count). A short last block would not repay reading the weights again.
void forBlocks(int64_t rows, auto step) {
  for (int64_t first = 0; first < rows;) {
    const auto count = rows - first < kBlockRows * 3 / 2 ? rows - first : kBlockRows;
    step(first, count);
    first += count;
  }
}

PackedView outputsOf(const PackedView& weights, int64_t first, int64_t count) {
  return {.panels = weights.panels + (first * weights.inputs),
          .scales = weights.scales + first,
          .sums = weights.sums + first,
          .biases = weights.biases + first,
          .inputs = weights.inputs,
          .outputs = count};
}

// Cut by outputs, so that each of two threads reads only half the weights.
void multiplyShared(const Kernels& kernels, const RowsView& x, const PackedView& weights,
                    const RowsView& product) {
  shareRange(weights.outputs, kAlignment, [&](int64_t first, int64_t count) {
    auto columns = product;
    columns.values += first;
    kernels.multiply(x, outputsOf(weights, first, count), columns);
  });
}

// Returns the row's scale. src/weights/quantise.ts rounds in the same way.
float roundRow(const float* values, int64_t width, int8_t* bytes) {
  // Floats of one sign are ordered as their bits are, and integer extremes vectorise far better.
  auto largestBits = std::bit_cast<int32_t>(1e-18F);
  for (int64_t i = 0; i < width; ++i) {
    largestBits = std::max(largestBits, std::bit_cast<int32_t>(std::abs(values[i])));
  }
  const auto largest = std::bit_cast<float>(largestBits);
  const auto factor = 127 / largest;
  for (int64_t i = 0; i < width; ++i) {
    bytes[i] = static_cast<int8_t>(static_cast<int32_t>((values[i] * factor) + 128.5F) - 128);
  }
  return largest / 127;
}

}  // namespace

LayerNorm::LayerNorm(const Weights& weights, const std::string& name, int64_t width, double epsilon)
    : kernels_(weights.kernels),
      gain_(weights.take(name + ".weight", {width})),
      bias_(weights.take(name + ".bias", {width})),
      epsilon_(static_cast<float>(std::min(epsilon, 1e30))) {}

Rows LayerNorm::operator()(const Rows& x) const {
  Rows result(x.count, x.width, Rows::kBoth);
  std::copy_n(x.values, x.count * x.stride, result.values);
  addAndApply(result, {});
  return result;
}

void LayerNorm::addAndApply(const RowsView& x, const RowsView& residual) const {
  kernels_.normalise(x, residual,
                     {.gain = gain_.data(), .bias = bias_.data(), .epsilon = epsilon_});
}

Linear::Linear(const Weights& weights, const std::string& name, int64_t inputs, int64_t outputs,
               const Backend& /*backend*/)
    : Linear(weights, std::vector{name}, inputs, outputs) {}

Linear::Linear(const Weights& weights, const std::vector<std::string>& names, int64_t inputs,
               int64_t outputs)
    : kernels_(weights.kernels), inputs_(inputs), outputs_(outputs) {
  // Nothing is allocated for sizes that no tensor bears out.
  std::ignore = weights.open(names.front() + ".weight", {outputs, inputs});
  require(inputs <= kMostInputs, "a layer is too wide for int8: use fp32");
  const auto allOutputs = std::ssize(names) * padded(outputs);
  panels_ = allocate(allOutputs * padded(inputs));
  for (auto* column : {&scales_, &sums_, &biases_}) column->resize(allOutputs);
  for (size_t i = 0; i < names.size(); ++i) load(weights, names[i], i * padded(outputs));
}

void Linear::load(const Weights& weights, const std::string& name, int64_t firstOutput) {
  const auto reader = weights.open(name + ".weight", {outputs_, inputs_});
  const bool isRounded = reader.dtype() == "I8";
  std::ranges::copy(weights.take(name + ".bias", {outputs_}), &biases_[firstOutput]);
  if (isRounded) {
    std::ranges::copy(weights.take(name + ".weight.scales", {outputs_}), &scales_[firstOutput]);
  }

  const auto stride = padded(inputs_);
  std::vector<int8_t> stored(isRounded ? kAlignment * inputs_ : 0);
  std::vector<float> floats(isRounded ? 0 : kAlignment * inputs_);
  std::vector<int8_t> block(kAlignment * stride);
  for (int64_t first = 0; first < outputs_; first += kAlignment) {
    const auto rows = std::min(kAlignment, outputs_ - first);
    const auto output = firstOutput + first;
    if (isRounded) {
      reader.read(first * inputs_, rows * inputs_, stored.data());
      for (int64_t i = 0; i < rows; ++i) {
        std::copy_n(&stored[i * inputs_], inputs_, &block[i * stride]);
      }
    } else {
      readFloats(reader, first * inputs_, rows * inputs_, floats.data());
      for (int64_t i = 0; i < rows; ++i) {
        scales_[output + i] = roundRow(&floats[i * inputs_], inputs_, &block[i * stride]);
      }
    }
    // Rows that are left from the block before have a scale of 0.
    auto* panels = reinterpret_cast<int8_t*>(panels_.get()) + (output * stride);
    kernels_.pack(block.data(), stride, panels, &sums_[output]);
  }
}

PackedView Linear::parts(int64_t first, int64_t count) const {
  const PackedView all{.panels = reinterpret_cast<const int8_t*>(panels_.get()),
                       .scales = scales_.data(),
                       .sums = sums_.data(),
                       .biases = biases_.data(),
                       .inputs = padded(inputs_),
                       .outputs = std::ssize(scales_)};
  return outputsOf(all, first * padded(outputs_), count * padded(outputs_));
}

Rows Linear::withLevels(const Rows& x) const {
  if (x.levels != nullptr) return x;
  Rows result(x.count, x.width, Rows::kLevels);
  kernels_.quantise(x, result);
  return result;
}

Rows Linear::multiply(const Rows& x, const PackedView& weights) const {
  const auto input = withLevels(x);
  Rows result(x.count, weights.outputs, Rows::kValues);
  multiplyShared(kernels_, input, weights, result);
  return result;
}

Rows Linear::operator()(const Rows& x) const {
  return multiply(x, parts(0, 1)).columns(0, outputs_);
}

Rows Linear::thenGelu(const Rows& x) const {
  const auto input = withLevels(x);
  const Rows products(std::min(x.count, kBlockRows * 3 / 2), outputs_, Rows::kValues);
  Rows result(x.count, outputs_, Rows::kLevels);
  forBlocks(x.count, [&](int64_t first, int64_t count) {
    const auto block = products.slice(0, count, kernels_);
    multiplyShared(kernels_, input.slice(first, count, kernels_), parts(0, 1), block);
    shareRange(count, 1, [&](int64_t row, int64_t rows) {
      kernels_.gelu(products.slice(row, rows, kernels_), result.slice(first + row, rows, kernels_));
    });
  });
  return result;
}

Rows Linear::thenAddAndNormalise(const Rows& x, const Rows& residual, const LayerNorm& norm) const {
  const auto input = withLevels(x);
  Rows result(x.count, outputs_, Rows::kBoth);
  forBlocks(x.count, [&](int64_t first, int64_t count) {
    const auto block = result.slice(first, count, kernels_);
    multiplyShared(kernels_, input.slice(first, count, kernels_), parts(0, 1), block);
    norm.addAndApply(block, residual.slice(first, count, kernels_));
  });
  return result;
}

QueryKeyValue::QueryKeyValue(const Weights& weights, const std::string& prefix, int64_t width,
                             const Backend& /*backend*/)
    : joint_(weights, {prefix + "query", prefix + "key", prefix + "value"}, width, width) {}

std::array<Rows, 3> QueryKeyValue::operator()(const Rows& queryRows, const Rows& keyRows) const {
  const auto width = joint_.outputs_;
  const auto part = [width](const Rows& x, int64_t i) {
    return x.columns(i * padded(width), width);
  };
  if (queryRows.values == keyRows.values) {
    const auto all = joint_.multiply(keyRows, joint_.parts(0, 3));
    return {part(all, 0), part(all, 1), part(all, 2)};
  }
  const auto others = joint_.multiply(keyRows, joint_.parts(1, 2));
  return {joint_(queryRows), part(others, 0), part(others, 1)};
}

}  // namespace polyseme::core
