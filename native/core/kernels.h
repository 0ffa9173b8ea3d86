#pragma once

#include <cstddef>
#include <cstdint>

// The core's arithmetic. kernels.cpp is compiled once for each instruction set, and so takes only
// plain data. No row's result depends on the rows beside it, apart from attention within a
// sequence.
namespace polyseme::core {

// Rows are filled with zeros to a multiple of this, so that no loop has a remainder.
constexpr int64_t kAlignment = 64;
static constexpr int64_t padded(int64_t width) { return (width + kAlignment - 1) & -kAlignment; }

// value = scale * (level - zeroPoint)
struct Quantisation {
  float scale;
  float zeroPoint;
};

// [count, width], as numbers, or rounded to levels, or both.
struct RowsView {
  float* values = nullptr;
  std::byte* levels = nullptr;
  Quantisation* quantisations = nullptr;  // by row
  int64_t count = 0;
  int64_t width = 0;
  int64_t stride = 0;  // in values, and in levels
};

// W and b of x W^T + b, padded. A panel holds the weights of a few neighbouring outputs, in the
// order in which a product reads them.
struct PackedView {
  const int8_t* panels;
  const float* scales;  // these three by output
  const float* sums;
  const float* biases;
  int64_t inputs;
  int64_t outputs;
};

struct NormView {
  const float* gain;
  const float* bias;
  float epsilon;
};

// All the heads of one sequence.
struct AttentionView {
  RowsView queries, keys, values;
  RowsView output;  // gets levels
  int64_t heads;
  const float* biasByDistance;  // [heads, 2 * farthest + 1], or null
  int64_t farthest;
  const int32_t* queryPositions;  // null when every token is a query
};
constexpr int64_t kMostQueries = 32;

struct Kernels {
  const char* name;
  int64_t levelBytes;

  // [kAlignment, inputs] to panels, and each row's sum.
  void (*pack)(const int8_t* weights, int64_t inputs, int8_t* panels, float* sums);
  // From the levels of x to the values of the product.
  void (*multiply)(const RowsView& x, const PackedView& weights, const RowsView& product);

  // Each reads the values of x, which it may change, and writes the result's levels.
  void (*quantise)(const RowsView& x, const RowsView& result);
  void (*gelu)(const RowsView& x, const RowsView& result);
  // In place, with its levels: x = norm(x + residual). The residual may have no values.
  void (*normalise)(const RowsView& x, const RowsView& residual, const NormView& norm);

  // For the queries [first, end). `scratch` has kMostQueries * (2 * output.stride + keys.count)
  // numbers.
  void (*attend)(const AttentionView& sequence, int64_t first, int64_t end, float* scratch);

  // For single rows of any width: sum += factor * row, and the product of two rows.
  void (*addBytes)(float* sum, const int8_t* row, float factor, int64_t width);
  void (*addFloats)(float* sum, const float* row, float factor, int64_t width);
  float (*dotBytes)(const float* x, const int8_t* row, int64_t width);
  float (*dotFloats)(const float* x, const float* row, int64_t width);
};

}  // namespace polyseme::core
