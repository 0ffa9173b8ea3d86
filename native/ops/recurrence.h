#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

namespace polyseme {

// The recurrent part of a bidirectional LSTM layer on a CPU, with its gradient. The two directions
// run side by side, and the gates are in nn.LSTM's order: input, forget, candidate, output.
//
// `fromInputs` is [rows, 2 * 4 * cells], in time order with `stepRows` rows a step. Its type, fp32
// or bf16, is that of the products. `weight` is [2, 4 * cells, cells]. Gives [rows, 2 * cells].
at::Tensor recurBothWays(const at::Tensor& fromInputs, const at::Tensor& weight,
                         const std::vector<int64_t>& stepRows);

}  // namespace polyseme
