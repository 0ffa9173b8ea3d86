#include "ops/bidirectional_lstm.h"

#include <ATen/ops/lstm.h>
#include <ATen/ops/tensor.h>
#include <c10/core/GradMode.h>

#include "common/errors.h"
#include "ops/recurrence.h"
#include "runtime/silence.h"

namespace polyseme {

BidirectionalLstm::BidirectionalLstm(Weights& weights, const std::string& name, int64_t inputs,
                                     int64_t cells, const Backend& backend)
    : recurrentWeight_(weights.take(name + ".recurrent.weight", {2, 4 * cells, cells})) {
  require(inputs > 0, "width must be 1 or more");
  require(cells > 0 && cells % 2 == 0, "cells must be an even number, 2 or more");
  if (backend.device().is_cuda()) {
    inputWeight_ = weights.take(name + ".input.weight", {8 * cells, inputs});
    inputBias_ = weights.take(name + ".input.bias", {8 * cells});
    return;
  }
  // How oneDNN rounds a bf16 product may depend on the batch, and a recurrence would amplify that.
  const bool needsFp32 =
      backend.precision() == Precision::Bf16 && !recurrentWeight_.requires_grad();
  input_.emplace(weights, name + ".input", inputs, 8 * cells,
                 needsFp32 ? Backend("cpu", "fp32") : backend);
}

at::Tensor BidirectionalLstm::operator()(const at::Tensor& x,
                                         const std::vector<int64_t>& stepRows) const {
  return input_ ? recurBothWays((*input_)(x), recurrentWeight_, stepRows) : onCuda(x, stepRows);
}

at::Tensor BidirectionalLstm::onCuda(const at::Tensor& x,
                                     const std::vector<int64_t>& stepRows) const {
  const auto inputs = inputWeight_.chunk(2);
  const auto biases = inputBias_.chunk(2);
  const auto noBias = x.new_zeros(biases[0].sizes());
  const auto zeros = x.new_zeros({2, stepRows.front(), recurrentWeight_.size(2)});
  // cuDNN's wrapper would print, on every call, that it copies the weights into one block.
  const Silence silence;
  return std::get<0>(at::lstm(x, at::tensor(stepRows), {zeros, zeros},
                              {inputs[0], recurrentWeight_[0], biases[0], noBias,  //
                               inputs[1], recurrentWeight_[1], biases[1], noBias},
                              /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0,
                              /*train=*/c10::GradMode::is_enabled(), /*bidirectional=*/true));
}

}  // namespace polyseme
