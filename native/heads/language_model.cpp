#include "heads/language_model.h"

#include <ATen/ops/linear.h>

#include "common/row_groups.h"

namespace polyseme {

LanguageModelHead::LanguageModelHead(const Settings& settings, const Encoder& encoder,
                                     Weights& weights, Backend backend)
    : config_(settings, encoder.width()),
      backend_(std::move(backend)),
      weight_(weights.take("head.weight", {config_.classes, encoder.width() / config_.parts})),
      bias_(weights.take("head.bias", {config_.classes})) {}

at::Tensor LanguageModelHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  const DistinctClasses distinct(batch.candidates);
  const auto classes = backend_.upload(distinct.classes);
  const auto parts = vectors.unflatten(1, {-1, weight_.size(1)});
  const auto table =
      at::linear(parts, weight_.index_select(0, classes), bias_.index_select(0, classes))
          .log_softmax(2)
          .mean(1);  // [targets, distinct classes]
  const auto targets = backend_.upload(owners(batch.candidateOffsets));
  const auto cells =
      targets.to(at::kLong).mul(table.size(1)).add(backend_.upload(distinct.placeOfCandidate));
  return table.flatten().index_select(0, cells);
}

}  // namespace polyseme
