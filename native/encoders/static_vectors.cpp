#include "encoders/static_vectors.h"

#include "ops/pooling.h"

namespace polyseme {

StaticVectors::StaticVectors(const Settings& settings, Weights& weights, Backend backend)
    : backend_(std::move(backend)),
      table_(weights.take("vectors", {settings.count("vocabularySize"), settings.count("width")})) {
}

at::Tensor StaticVectors::forward(const Batch& batch) const {
  auto targets = targetRows(batch);
  for (auto& row : targets.rows) row = batch.tokens[row];
  return backend_.dropout(targets.means(table_, backend_));
}

BatchLimits StaticVectors::limits() const {
  return {.vocabularySize = table_.size(0), .maxSequenceTokens = INT32_MAX};
}

}  // namespace polyseme
