#pragma once

#include <ATen/core/Tensor.h>

namespace polyseme {

// A matrix laid out once for many products with a few rows each, as in the steps of a recurrence,
// where a BLAS would lay it out again each time. `T` is float, or BFloat16 on a CPU that has
// AVX-512 BF16. Sums are in fp32, and a row's result does not depend on the other rows.
template <typename T>
class PackedMatrix {
 public:
  // `matrix` is [depth, columns], in fp32, with any strides. The depth must be even.
  explicit PackedMatrix(const at::Tensor& matrix);

  // The distance between the rows of a product: the columns, rounded up.
  [[nodiscard]] int64_t productStride() const { return paddedColumns_; }

  // product = x * matrix, where x is [rows, depth] and its rows are `stride` apart.
  void multiply(const T* x, int64_t rows, int64_t stride, float* product) const;

 private:
  int64_t depth_;
  int64_t paddedColumns_;
  at::Tensor panels_;
};

}  // namespace polyseme
