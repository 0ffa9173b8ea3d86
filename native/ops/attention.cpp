#include "ops/attention.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include <algorithm>
#include <array>
#include <limits>

#include "common/row_groups.h"
#include "cuda/gpu.h"
#include "ops/attention_kernel.h"

namespace polyseme {

Packing::Packing(std::vector<int32_t> offsets, const Backend& backend)
    : offsets_(std::move(offsets)), deviceOffsets_(backend.upload(offsets_)) {
  for (size_t i = 1; i < offsets_.size(); ++i) lengths_.push_back(offsets_[i] - offsets_[i - 1]);
}

int64_t Packing::longest() const { return std::ranges::max(lengths_); }

DistanceBias::DistanceBias(at::Tensor bucketBiases, int64_t /*heads*/,
                           const std::vector<int32_t>& bucketOfDistance, const Backend& backend)
    : bucketBiases_(std::move(bucketBiases)), bucketOfDistance_(backend.upload(bucketOfDistance)) {}

at::Tensor DistanceBias::byDistance() const {
  if (!bucketBiases_.defined()) return {};
  return bucketBiases_.index_select(0, bucketOfDistance_).t().contiguous();
}

Attention::Attention(const Packing& tokens, int64_t heads, const DistanceBias& bias,
                     Backend backend)
    : backend_(std::move(backend)),
      heads_(heads),
      queries_(tokens),
      keys_(tokens),
      biasByDistance_(bias.byDistance()) {}

Attention Attention::withQueries(Packing queries, const std::vector<int32_t>& positions) const {
  Attention result(keys_, heads_, {}, backend_);
  result.biasByDistance_ = biasByDistance_;
  result.queries_ = std::move(queries);
  result.queryPositions_ = backend_.upload(positions);
  return result;
}

at::Tensor Attention::operator()(const at::Tensor& queryRows, const at::Tensor& keyRows,
                                 const at::Tensor& valueRows) {
  const auto byHead = [this](const at::Tensor& x) { return x.unflatten(1, {heads_, -1}); };
  const auto queries = byHead(queryRows), keys = byHead(keyRows), values = byHead(valueRows);
  if constexpr (cuda::kIsBuilt) {
    if (cuda::canAttend(queries, queries.size(2)) && !biasByDistance_.requires_grad()) {
      return cuda::attend(queries, keys, values,
                          {.queryOffsets = queries_.deviceOffsets(),
                           .keyOffsets = keys_.deviceOffsets(),
                           .queryPositions = queryPositions_,
                           .biasByDistance = biasByDistance_});
    }
  }
  if (queries.is_cuda()) return padded(queries, keys, values).flatten(1);
  const bool needsGradient = queries.requires_grad() || keys.requires_grad() ||
                             values.requires_grad() || biasByDistance_.requires_grad();
  return (needsGradient ? bySequence(queries, keys, values) : withCpuKernel(queries, keys, values))
      .flatten(1);
}

at::Tensor Attention::withCpuKernel(const at::Tensor& queries, const at::Tensor& keys,
                                    const at::Tensor& values) {
  const auto operands =
      std::array{queries.to(at::kFloat), keys.to(at::kFloat), values.to(at::kFloat)};
  auto output = at::empty_like(operands[0]);
  const auto width = queries.size(2);
  const auto stride = queries.size(1) * width;
  const auto* queryRows = operands[0].const_data_ptr<float>();
  const auto* keyRows = operands[1].const_data_ptr<float>();
  const auto* valueRows = operands[2].const_data_ptr<float>();
  const auto* bias = biasByDistance_.defined() ? biasByQuery().const_data_ptr<float>() : nullptr;
  const auto biasStride = bias != nullptr ? biasByQuery().size(2) : 0;
  auto* rows = output.data_ptr<float>();
  for (size_t sequence = 0; sequence < keys_.lengths().size(); ++sequence) {
    const auto firstQuery = queries_.offsets()[sequence];
    for (int64_t head = 0; head < queries.size(1); ++head) {
      const auto queryStart = (firstQuery * stride) + (head * width);
      const auto keyStart = (keys_.offsets()[sequence] * stride) + (head * width);
      const auto biasStart = ((head * queries.size(0)) + firstQuery) * biasStride;
      attendOnCpu({.queries = queryRows + queryStart,
                   .keys = keyRows + keyStart,
                   .values = valueRows + keyStart,
                   .output = rows + queryStart,
                   .queryCount = queries_.lengths()[sequence],
                   .keyCount = keys_.lengths()[sequence],
                   .width = width,
                   .stride = stride,
                   .bias = bias + biasStart,
                   .biasStride = biasStride});
    }
  }
  return output;
}

// For training on a CPU, where padding costs more than calls do.
at::Tensor Attention::bySequence(const at::Tensor& queries, const at::Tensor& keys,
                                 const at::Tensor& values) {
  // A CPU is slower in bf16 than in fp32 on matrices as small as these.
  const auto split = [](const at::Tensor& x, const Packing& packing) {
    return x.to(at::kFloat).transpose(0, 1).unsqueeze(0).split_with_sizes(packing.lengths(), 2);
  };
  const auto q = split(queries, queries_);
  const auto k = split(keys, keys_);
  const auto v = split(values, keys_);
  std::vector<at::Tensor> outputs;
  outputs.reserve(q.size());
  for (size_t i = 0; i < q.size(); ++i) {
    std::optional<at::Tensor> bias;
    if (biasByDistance_.defined()) {
      bias = biasByQuery()
                 .narrow(1, queries_.offsets()[i], q[i].size(2))
                 .narrow(2, 0, k[i].size(2))
                 .unsqueeze(0)
                 .contiguous();
    }
    const auto output = at::scaled_dot_product_attention(q[i], k[i], v[i], bias);
    outputs.push_back(output.squeeze(0).transpose(0, 1));
  }
  return at::cat(outputs);
}

// For whatever the CUDA kernel does not take: one call, on sequences padded to the longest.
at::Tensor Attention::padded(const at::Tensor& queries, const at::Tensor& keys,
                             const at::Tensor& values) {
  const auto sequences = std::ssize(keys_.lengths());
  if (!mask_.defined()) {
    queryPadding_ = pad(queries_);
    keyPadding_ = pad(keys_);
    mask_ = queries.new_full({keyPadding_.rows.numel()}, -std::numeric_limits<float>::infinity())
                .index_fill_(0, keyPadding_.cells.to(at::kLong), 0)
                .view({sequences, 1, 1, -1});
    if (biasByDistance_.defined()) {
      const auto bias = biasByQuery().to(mask_.scalar_type()).index_select(1, queryPadding_.rows);
      mask_ = bias.unflatten(1, {sequences, -1}).transpose(0, 1).add(mask_).contiguous();
    }
  }
  const auto gather = [sequences](const at::Tensor& x, const Padding& padding) {
    return x.index_select(0, padding.rows).unflatten(0, {sequences, -1}).transpose(1, 2);
  };
  return at::scaled_dot_product_attention(gather(queries, queryPadding_), gather(keys, keyPadding_),
                                          gather(values, keyPadding_), mask_)
      .transpose(1, 2)
      .flatten(0, 1)
      .index_select(0, queryPadding_.cells);
}

// A sequence is padded with its own rows, which spreads the backward pass's additions of zero.
Attention::Padding Attention::pad(const Packing& packing) const {
  const auto longest = packing.longest();
  std::vector<int32_t> rows;
  std::vector<int32_t> cells;
  for (size_t sequence = 0; sequence < packing.lengths().size(); ++sequence) {
    const auto length = packing.lengths()[sequence];
    for (int64_t i = 0; i < longest; ++i) {
      if (i < length) cells.push_back(static_cast<int32_t>(rows.size()));
      rows.push_back(static_cast<int32_t>(packing.offsets()[sequence] + (i % length)));
    }
  }
  return {.rows = backend_.upload(rows), .cells = backend_.upload(cells)};
}

const at::Tensor& Attention::biasByQuery() {
  if (biasByQuery_.defined()) return biasByQuery_;
  const auto longest = keys_.longest();
  const auto positions =
      queryPositions_.defined() ? queryPositions_ : backend_.upload(places(queries_.offsets()));
  const auto nearby =
      biasByDistance_.narrow(1, (biasByDistance_.size(1) / 2) + 1 - longest, (2 * longest) - 1);
  // Window w holds the biases of keys 0, 1, ... as seen from position longest - 1 - w.
  const auto windows = nearby.unfold(1, longest, 1);
  biasByQuery_ = windows.index_select(1, positions.neg().add_(longest - 1)).contiguous();
  return biasByQuery_;
}

}  // namespace polyseme
