#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace polyseme {

// AdamW for parameters that share a learning rate, as one fused operation on CPU and CUDA.
class AdamW {
 public:
  AdamW(double learningRate, double weightDecay);

  void add(const at::Tensor& parameter);

  // Divides the gradients by `divisor`, takes a step of rateFactor * learningRate, and clears them.
  void step(double rateFactor, const at::Tensor& divisor);

 private:
  double learningRate_;
  double weightDecay_;
  std::vector<at::Tensor> parameters_, means_, squares_, stepCounts_;
};

}  // namespace polyseme
