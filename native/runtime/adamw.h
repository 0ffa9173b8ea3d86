#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "runtime/weights.h"

namespace polyseme {

// AdamW for parameters that share a learning rate, as one fused operation on CPU and CUDA.
class AdamW {
 public:
  AdamW(double learningRate, double weightDecay);

  // Carries on from the state in `saved`, if that holds any.
  void add(const std::string& name, const at::Tensor& parameter, Weights& saved);
  [[nodiscard]] const NamedTensors& state() const { return state_; }

  // Divides the gradients by `divisor`, takes a step of rateFactor * learningRate, and clears them.
  void step(double rateFactor, const at::Tensor& divisor);

 private:
  double learningRate_;
  double weightDecay_;
  std::vector<at::Tensor> parameters_, means_, squares_, stepCounts_;
  NamedTensors state_;
};

}  // namespace polyseme
