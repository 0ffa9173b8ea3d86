#include "heads/language_model.h"

#include <ATen/ops/linear.h>

#include <unordered_map>

#include "ops/pooling.h"

namespace polyseme {

LanguageModelHead::LanguageModelHead(const HeadConfig& config, int64_t width, Weights& weights,
                                     Backend backend)
    : backend_(std::move(backend)),
      weight_(weights.take("head.weight", {config.classes, width / config.parts})),
      bias_(weights.take("head.bias", {config.classes})) {}

at::Tensor LanguageModelHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  std::unordered_map<int32_t, int32_t> columnOfClass;
  std::vector<int32_t> distinct;
  std::vector<int32_t> columns;  // by candidate
  for (const auto candidate : batch.candidates) {
    const auto [entry, isNew] =
        columnOfClass.try_emplace(candidate, static_cast<int32_t>(distinct.size()));
    if (isNew) distinct.push_back(candidate);
    columns.push_back(entry->second);
  }

  const auto classes = backend_.upload(distinct);
  const auto parts = vectors.unflatten(1, {-1, weight_.size(1)});
  const auto table =
      at::linear(parts, weight_.index_select(0, classes), bias_.index_select(0, classes))
          .log_softmax(2)
          .mean(1);  // [targets, distinct classes]
  const auto targets = backend_.upload(owners(batch.candidateOffsets));
  const auto cells = targets.to(at::kLong).mul(table.size(1)).add(backend_.upload(columns));
  return table.flatten().index_select(0, cells);
}

}  // namespace polyseme
