#include "ops/attention.h"

#include <ATen/ops/_flash_attention_forward.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include <algorithm>
#include <array>

#include "ops/attention_kernel.h"

namespace polyseme {
namespace {

at::Tensor withCpuKernel(const Attention& in) {
  const auto operands =
      std::array{in.queries.to(at::kFloat), in.keys.to(at::kFloat), in.values.to(at::kFloat)};
  auto output = at::empty_like(operands[0]);
  const auto width = in.queries.size(2);
  const auto stride = in.queries.size(1) * width;
  const auto* queries = operands[0].const_data_ptr<float>();
  const auto* keys = operands[1].const_data_ptr<float>();
  const auto* values = operands[2].const_data_ptr<float>();
  const auto* bias = in.bias.defined() ? in.bias.const_data_ptr<float>() : nullptr;
  const auto biasStride = in.bias.defined() ? in.bias.size(2) : 0;
  auto* rows = output.data_ptr<float>();
  for (size_t sequence = 0; sequence < in.keyPacking.lengths().size(); ++sequence) {
    const auto firstQuery = in.queryPacking.offsets()[sequence];
    for (int64_t head = 0; head < in.queries.size(1); ++head) {
      const auto queryStart = (firstQuery * stride) + (head * width);
      const auto keyStart = (in.keyPacking.offsets()[sequence] * stride) + (head * width);
      const auto biasStart = ((head * in.queries.size(0)) + firstQuery) * biasStride;
      attendOnCpu({.queries = queries + queryStart,
                   .keys = keys + keyStart,
                   .values = values + keyStart,
                   .output = rows + queryStart,
                   .queryCount = in.queryPacking.lengths()[sequence],
                   .keyCount = in.keyPacking.lengths()[sequence],
                   .width = width,
                   .stride = stride,
                   .bias = bias + biasStart,
                   .biasStride = biasStride});
    }
  }
  return output;
}

at::Tensor withFlashAttention(const Attention& in) {
  return std::get<0>(at::_flash_attention_forward(
      in.queries, in.keys, in.values, in.queryPacking.deviceOffsets(),
      in.keyPacking.deviceOffsets(), std::ranges::max(in.queryPacking.lengths()),
      std::ranges::max(in.keyPacking.lengths()), /*dropout_p=*/0, /*is_causal=*/false,
      /*return_debug_mask=*/false));
}

// Works on any device and type, and has a gradient.
at::Tensor bySequence(const Attention& in) {
  // A CPU is slower in bf16 than in fp32 on matrices as small as these.
  const auto dtype = in.queries.is_cpu() ? at::kFloat : in.queries.scalar_type();
  const auto split = [dtype](const at::Tensor& x, const Packing& packing) {
    return x.to(dtype).transpose(0, 1).unsqueeze(0).split_with_sizes(packing.lengths(), 2);
  };
  const auto queries = split(in.queries, in.queryPacking);
  const auto keys = split(in.keys, in.keyPacking);
  const auto values = split(in.values, in.keyPacking);
  std::vector<at::Tensor> outputs;
  outputs.reserve(queries.size());
  for (size_t i = 0; i < queries.size(); ++i) {
    std::optional<at::Tensor> bias;
    if (in.bias.defined()) {
      bias = in.bias.narrow(1, in.queryPacking.offsets()[i], queries[i].size(2))
                 .narrow(2, 0, keys[i].size(2))
                 .unsqueeze(0)
                 .to(dtype, /*non_blocking=*/false, /*copy=*/true);
    }
    const auto output = at::scaled_dot_product_attention(queries[i], keys[i], values[i], bias);
    outputs.push_back(output.squeeze(0).transpose(0, 1));
  }
  return at::cat(outputs);
}

}  // namespace

Packing::Packing(std::vector<int32_t> offsets, const Backend& backend)
    : offsets_(std::move(offsets)), deviceOffsets_(backend.upload(offsets_)) {
  for (size_t i = 1; i < offsets_.size(); ++i) lengths_.push_back(offsets_[i] - offsets_[i - 1]);
}

at::Tensor attend(const Attention& in) {
  const bool isFloat = in.queries.scalar_type() == at::kFloat;
  const bool needsGradient = in.queries.requires_grad() || in.keys.requires_grad() ||
                             in.values.requires_grad() || in.bias.requires_grad();
  if (in.queries.is_cpu() && !needsGradient) return withCpuKernel(in).flatten(1);
  if (in.queries.is_cuda() && !isFloat && !in.bias.defined() && in.queries.size(2) % 8 == 0) {
    return withFlashAttention(in).flatten(1);
  }
  return bySequence(in).flatten(1);
}

}  // namespace polyseme
