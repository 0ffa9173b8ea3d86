#include "runtime/adamw.h"

#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

namespace polyseme {

AdamW::AdamW(double learningRate, double weightDecay)
    : learningRate_(learningRate), weightDecay_(weightDecay) {}

void AdamW::add(const at::Tensor& parameter) {
  parameters_.push_back(parameter);
  means_.push_back(at::zeros_like(parameter));
  squares_.push_back(at::zeros_like(parameter));
  stepCounts_.push_back(at::zeros({}, parameter.options()));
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
