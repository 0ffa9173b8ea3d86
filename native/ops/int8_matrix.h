#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/FunctionRef.h>

#include <memory>
#include <vector>

namespace polyseme {

// x W^T + b in 8-bit integers, with a scale for each row of x and each row of W. LibTorch's own
// dynamic quantisation has one scale a batch, which makes a sentence depend on its neighbours.
class Int8Matrix {
 public:
  // Called on each row of the result while it is still in the cache.
  using FinishRow = c10::function_ref<void(int64_t index, float* row)>;

  static bool isSupported();

  Int8Matrix(const at::Tensor& weight, const at::Tensor& bias);  // [outputs, inputs], [outputs]

  [[nodiscard]] at::Tensor multiply(const at::Tensor& x, FinishRow finishRow) const;

 private:
  class Packed;

  int64_t inputs_;
  int64_t outputs_;
  at::Tensor scales_;
  at::Tensor weightSums_;
  at::Tensor biases_;
  std::shared_ptr<Packed> packed_;
};

}  // namespace polyseme
