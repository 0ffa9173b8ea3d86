#include "encoders/bilstm.h"

#include "common/errors.h"
#include "common/row_groups.h"
#include "encoders/lstm.h"

namespace polyseme {

Bilstm::Bilstm(const Settings& settings, Weights& weights, const Backend& backend)
    : config_{.given = settings},
      backend_(backend),
      vectors_(weights.take("vectors", {config_.vocabularySize, config_.width})) {
  require(config_.layers > 0, "layers must be 1 or more");
  for (int64_t layer = 0; layer < config_.layers; ++layer) {
    layers_.emplace_back(weights, "lstm." + std::to_string(layer),
                         layer == 0 ? config_.width : width(), config_.cells, backend);
  }
}

at::Tensor Bilstm::forward(const Batch& batch) const {
  const TimeOrder order(batch.tokenOffsets, Direction::Forward);
  auto words = order.itemOfRow;
  for (auto& item : words) item = batch.tokens[item];
  auto x = vectors_.index_select(0, backend_.upload(words));  // [tokens, width]
  for (const auto& layer : layers_)
    x = layer(backend_.dropout(x), order.stepRows);  // [tokens, 2 * cells]

  auto targets = targetRows(batch);
  for (auto& item : targets.rows) item = order.rowOfItem[item];
  return backend_.dropout(backend_.means(x, targets));
}

BatchLimits Bilstm::limits() const {
  // A step is efficient only with many sentences in it.
  return {
      .vocabularySize = config_.vocabularySize, .maxSequenceTokens = 1 << 15, .budgetFactor = 2};
}

}  // namespace polyseme
