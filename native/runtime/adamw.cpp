#include "runtime/adamw.h"

#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/zeros.h>

namespace polyseme {

AdamW::AdamW(double learningRate, double weightDecay)
    : learningRate_(learningRate), weightDecay_(weightDecay) {}

void AdamW::add(const std::string& name, const at::Tensor& parameter, Weights& saved) {
  const auto restore = [&](const std::string& part, at::IntArrayRef shape) {
    const auto key = "optimiser." + part + "." + name;
    return state_[key] =
               saved.has(key) ? saved.take(key, shape) : at::zeros(shape, parameter.options());
  };
  parameters_.push_back(parameter);
  means_.push_back(restore("mean", parameter.sizes()));
  squares_.push_back(restore("square", parameter.sizes()));
  stepCounts_.push_back(restore("steps", {}));
}

void AdamW::step(double rateFactor, const at::Tensor& divisor) {
  if (parameters_.empty()) return;
  std::vector<at::Tensor> gradients;
  gradients.reserve(parameters_.size());
  for (const auto& parameter : parameters_) {
    gradients.push_back(parameter.grad().contiguous());
    parameter.mutable_grad().reset();
  }
  at::_foreach_add_(stepCounts_, 1);
  at::_fused_adamw_(parameters_, gradients, means_, squares_, /*max_exp_avg_sqs=*/{}, stepCounts_,
                    learningRate_ * rateFactor, /*beta1=*/0.9, /*beta2=*/0.999, weightDecay_,
                    /*eps=*/1e-8, /*amsgrad=*/false, /*maximize=*/false, divisor);
}

}  // namespace polyseme
