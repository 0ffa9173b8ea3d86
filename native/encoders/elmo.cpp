#include "encoders/elmo.h"

#include <ATen/ops/cat.h>
#include <c10/util/StringUtil.h>

#include "common/errors.h"
#include "common/row_groups.h"

namespace polyseme {
namespace {

// The words whose states make each target's vector: its own or, to hide them, the one read before.
RowGroups targetWords(const Batch& batch, const Spellings& words, Direction direction,
                      bool hidesTargets) {
  RowGroups groups;
  const auto sequences = owners(batch.targetOffsets);
  for (size_t target = 0; target < batch.targetCount(); ++target) {
    const auto sequence = sequences[target];
    const auto firstToken = batch.tokenOffsets[sequence];
    const auto first = words.wordOfToken[firstToken + batch.targetStarts[target]];
    const auto end = words.wordOfToken[firstToken + batch.targetEnds[target] - 1] + 1;
    if (!hidesTargets) {
      groups.add(first, end);
      continue;
    }
    require(words.wordOffsets[sequence] < first && end < words.wordOffsets[sequence + 1],
            "a hidden target needs a word or a mark on each side");
    const auto neighbour = direction == Direction::Forward ? first - 1 : end;
    groups.add(neighbour, neighbour + 1);
  }
  return groups;
}

}  // namespace

Elmo::Elmo(const Settings& settings, Weights& weights, const Backend& backend)
    : config_{.given = settings},
      backend_(backend),
      cnn_(config_.cnn, config_.lstm.projection, weights, backend) {
  require(config_.lstm.projection > 0, "projection must be 1 or more");
  for (size_t direction = 0; direction < stacks_.size(); ++direction) {
    for (int64_t layer = 0; layer < config_.layers; ++layer) {
      const auto name = c10::str("RNN_", direction, "/RNN/MultiRNNCell/Cell", layer, "/LSTMCell/");
      stacks_[direction].emplace_back(config_.lstm, weights, name);
    }
  }
}

at::Tensor Elmo::forward(const Batch& batch) const {
  const Spellings words(batch);
  const auto spellingVectors = cnn_.forward(words.distinct);  // [spellings, projection]
  return at::cat({read(batch, words, spellingVectors, Direction::Forward),
                  read(batch, words, spellingVectors, Direction::Backward)},
                 1);  // [targets, 2 * projection]
}

at::Tensor Elmo::read(const Batch& batch, const Spellings& words, const at::Tensor& spellingVectors,
                      Direction direction) const {
  const TimeOrder order(words.wordOffsets, direction);
  auto spellings = order.itemOfRow;
  for (auto& item : spellings) item = words.spellingOfWord[item];
  auto x = spellingVectors.index_select(0, backend_.upload(spellings));  // [words, projection]

  const auto& stack = stacks_[static_cast<size_t>(direction)];
  for (size_t layer = 0; layer < stack.size(); ++layer) {
    const auto output = stack[layer].forward(backend_.dropout(x), order);
    x = config_.hasResiduals && layer > 0 ? output.add(x) : output;
  }

  auto targets = targetWords(batch, words, direction, config_.hidesTargets);
  for (auto& item : targets.rows) item = order.rowOfItem[item];
  return backend_.dropout(backend_.means(x, targets));  // [targets, projection]
}

BatchLimits Elmo::limits() const {
  // Tokens are letters here, and a step is efficient only with many sentences in it.
  return {.vocabularySize = kCharacterCount, .maxSequenceTokens = 1 << 15, .budgetFactor = 8};
}

}  // namespace polyseme
