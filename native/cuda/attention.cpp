#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <numeric>

#include "cuda/attention_arguments.h"
#include "cuda/gpu.h"
#include "cuda/program.h"
#include "cuda/sources.h"

namespace polyseme::cuda {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Program program(kAttentionSource);

// The tensors of one call, in the order in which they are kept for the backward pass.
struct Call {
  at::Tensor queries, keys, values, output, logSums;
  Sequences sequences;

  [[nodiscard]] AttentionArguments arguments() const {
    const auto& [queryOffsets, keyOffsets, positions, biases] = sequences;
    AttentionArguments result{};
    result.queries = queries.const_data_ptr();
    result.keys = keys.const_data_ptr();
    result.values = values.const_data_ptr();
    result.queryStride = static_cast<int>(queries.stride(0));
    result.keyStride = static_cast<int>(keys.stride(0));
    result.queryOffsets = queryOffsets.const_data_ptr<int>();
    result.keyOffsets = keyOffsets.const_data_ptr<int>();
    if (positions.defined()) result.queryPositions = positions.const_data_ptr<int>();
    if (biases.defined()) {
      result.biases = biases.const_data_ptr<float>();
      result.distances = static_cast<int>(biases.size(1));
    }
    result.heads = static_cast<int>(queries.size(1));
    result.output = output.data_ptr();
    if (logSums.defined()) result.logSums = logSums.data_ptr<float>();
    return result;
  }

  // The kernel walks over `rows` in tiles of 16. A sequence gets blocks for twice the usual length.
  void launch(const char* kernel, const at::Tensor& rows, AttentionArguments arguments) const {
    const auto count = sequences.keyOffsets.numel() - 1;
    const auto warps = std::gcd(queries.size(1), 4);
    const auto tiles = std::clamp<int64_t>(rows.size(0) / (8 * count), 1, 16);
    program.launch({.kernel = kernel,
                    .width = queries.size(2),
                    .device = queries.device(),
                    .blocks = {count, queries.size(1) / warps, tiles},
                    .warpsPerBlock = warps},
                   &arguments);
  }
};

at::Tensor emptyLike(const at::Tensor& x) { return at::empty(x.sizes(), x.options()); }

struct Attend : torch::autograd::Function<Attend> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& queries,
                            const at::Tensor& keys, const at::Tensor& values,
                            const Sequences& sequences) {
    const Call call{
        .queries = queries,
        .keys = keys,
        .values = values,
        .output = emptyLike(queries),
        .logSums = at::empty(queries.sizes().slice(0, 2), queries.options().dtype(at::kFloat)),
        .sequences = sequences};
    call.launch("attend", queries, call.arguments());
    context->save_for_backward({queries, keys, values, call.output, call.logSums,
                                sequences.queryOffsets, sequences.keyOffsets,
                                sequences.queryPositions, sequences.biasByDistance});
    return call.output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto kept = context->get_saved_variables();
    const Call call{kept[0], kept[1], kept[2],
                    kept[3], kept[4], {kept[5], kept[6], kept[7], kept[8]}};
    const auto outputGradient = gradients[0].contiguous();
    const auto meanGradients = emptyLike(call.logSums);
    variable_list result{emptyLike(call.queries), emptyLike(call.keys), emptyLike(call.values), {}};

    auto arguments = call.arguments();
    arguments.outputGradient = outputGradient.const_data_ptr();
    arguments.meanGradients = meanGradients.data_ptr<float>();
    arguments.queryGradient = result[0].data_ptr();
    arguments.keyGradient = result[1].data_ptr();
    arguments.valueGradient = result[2].data_ptr();
    call.launch("queryGradients", call.queries, arguments);
    call.launch("keyAndValueGradients", call.keys, arguments);
    return result;
  }
};

}  // namespace

bool canAttend(const at::Tensor& x, int64_t headWidth) {
  return Program::takes(x) && (headWidth == 32 || headWidth == 64);
}

at::Tensor attend(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                  const Sequences& sequences) {
  return Attend::apply(queries, keys, values, sequences).flatten(1);
}

}  // namespace polyseme::cuda
