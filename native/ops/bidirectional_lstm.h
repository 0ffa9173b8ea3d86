#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/linear.h"

namespace polyseme {

// One layer of nn.LSTM(bidirectional=True), with its two biases as one. Its tensors hold the
// forward direction and then the backward: `input.weight` [2 * 4 * cells, inputs], `input.bias`,
// and `recurrent.weight` [2, 4 * cells, cells].
class BidirectionalLstm {
 public:
  BidirectionalLstm(Weights& weights, const std::string& name, int64_t inputs, int64_t cells,
                    const Backend& backend);

  // [rows, inputs] to [rows, 2 * cells], both in time order with `stepRows` rows a step.
  at::Tensor operator()(const at::Tensor& x, const std::vector<int64_t>& stepRows) const;

 private:
  [[nodiscard]] at::Tensor onCuda(const at::Tensor& x, const std::vector<int64_t>& stepRows) const;

  at::Tensor recurrentWeight_;
  std::optional<Linear> input_;         // on a CPU
  at::Tensor inputWeight_, inputBias_;  // on CUDA
};

}  // namespace polyseme
