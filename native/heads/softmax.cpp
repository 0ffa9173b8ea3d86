#include "heads/softmax.h"

#include <ATen/ops/full.h>
#include <ATen/ops/linalg_vector_norm.h>

#include <algorithm>
#include <limits>

#include "ops/pooling.h"

namespace polyseme {

SoftmaxHead::SoftmaxHead(const HeadConfig& config, int64_t width, Weights& weights, Backend backend)
    : backend_(std::move(backend)),
      parts_(config.parts),
      weight_(weights.take("head.weight", {config.classes, width})),
      bias_(weights.take("head.bias", {config.classes})) {}

at::Tensor SoftmaxHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  const auto parts = vectors.unflatten(1, {parts_, -1});
  const auto lengths = at::linalg_vector_norm(parts, 2, {2}, /*keepdim=*/true);
  const auto unit = parts.div(lengths.clamp_min(1e-12)).flatten(1);  // [targets, width]

  const auto classes = backend_.upload(batch.candidates);
  const auto targets = backend_.upload(owners(batch.candidateOffsets));
  const auto scores = unit.index_select(0, targets)
                          .mul(weight_.index_select(0, classes))
                          .sum(1)
                          .add(bias_.index_select(0, classes));  // [candidates]

  // Words differ in their number of candidates, so the softmax runs on a table with empty cells.
  const auto columns = places(batch.candidateOffsets);
  const int64_t columnCount = std::ranges::max(columns) + 1;
  const auto cells = targets.to(at::kLong).mul(columnCount).add(backend_.upload(columns));
  const auto empty = at::full({unit.size(0) * columnCount}, -std::numeric_limits<float>::infinity(),
                              scores.options());
  const auto table = empty.index_copy(0, cells, scores).view({-1, columnCount});
  return table.log_softmax(1).flatten().index_select(0, cells);
}

}  // namespace polyseme
