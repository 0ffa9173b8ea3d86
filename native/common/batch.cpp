#include "common/batch.h"

#include <algorithm>
#include <cmath>

#include "common/errors.h"

namespace polyseme {
namespace {

template <typename T>
void appendRange(std::vector<T>& to, const std::vector<T>& from, int32_t start, int32_t end) {
  to.insert(to.end(), from.begin() + start, from.begin() + end);
}

bool divides(const std::vector<int32_t>& offsets, size_t itemCount) {
  return !offsets.empty() && offsets.front() == 0 && std::ranges::is_sorted(offsets) &&
         static_cast<size_t>(offsets.back()) == itemCount;
}

bool allBelow(const std::vector<int32_t>& ids, int64_t limit) {
  return std::ranges::all_of(ids, [limit](int32_t id) { return id >= 0 && id < limit; });
}

bool allUsable(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float x) { return std::isfinite(x) && x >= 0; });
}

}  // namespace

void Batch::append(const Batch& source, size_t sequence) {
  appendRange(tokens, source.tokens, source.tokenOffsets[sequence],
              source.tokenOffsets[sequence + 1]);
  tokenOffsets.push_back(static_cast<int32_t>(tokens.size()));

  for (auto target = source.targetOffsets[sequence]; target < source.targetOffsets[sequence + 1];
       ++target) {
    const auto firstCandidate = source.candidateOffsets[target];
    const auto lastCandidate = source.candidateOffsets[target + 1];
    targetStarts.push_back(source.targetStarts[target]);
    targetEnds.push_back(source.targetEnds[target]);
    appendRange(candidates, source.candidates, firstCandidate, lastCandidate);
    candidateOffsets.push_back(static_cast<int32_t>(candidates.size()));
    if (!source.weights.empty()) {
      weights.push_back(source.weights[target]);
      appendRange(labels, source.labels, firstCandidate, lastCandidate);
    }
  }
  targetOffsets.push_back(static_cast<int32_t>(targetCount()));
  if (source.vectors.empty()) return;
  const auto width = static_cast<std::ptrdiff_t>(source.vectors.size() / source.targetCount());
  vectors.insert(vectors.end(), source.vectors.begin() + (width * source.targetOffsets[sequence]),
                 source.vectors.begin() + (width * source.targetOffsets[sequence + 1]));
}

void Batch::validate(const BatchLimits& limits) const {
  require(divides(tokenOffsets, tokens.size()), "tokenOffsets must rise from 0 to the token count");
  require(sequenceCount() > 0, "a batch must hold a sequence");
  require(targetOffsets.size() == tokenOffsets.size() && divides(targetOffsets, targetCount()),
          "targetOffsets must rise from 0 to the target count, one step a sequence");
  require(targetEnds.size() == targetCount(), "targetEnds must be as long as targetStarts");
  require(
      candidateOffsets.size() == targetCount() + 1 && divides(candidateOffsets, candidates.size()),
      "candidateOffsets must rise from 0 to the candidate count, one step a target");
  require(allBelow(tokens, limits.vocabularySize), "tokens holds an id outside the vocabulary");
  require(allBelow(candidates, limits.classCount), "candidates holds a class that the head lacks");
  if (!weights.empty()) validateLabels();

  for (size_t sequence = 0; sequence < sequenceCount(); ++sequence) {
    const auto length = tokensIn(sequence);
    require(length <= limits.maxSequenceTokens, "a sequence is longer than the encoder allows");
    require(targetOffsets[sequence] < targetOffsets[sequence + 1], "a sequence has no target");
    for (auto target = targetOffsets[sequence]; target < targetOffsets[sequence + 1]; ++target) {
      require(0 <= targetStarts[target] && targetStarts[target] < targetEnds[target] &&
                  targetEnds[target] <= length,
              "a target is empty or lies outside its sequence");
      require(limits.classCount == 0 || candidateOffsets[target] < candidateOffsets[target + 1],
              "a target has no candidate");
    }
  }
}

void Batch::validateLabels() const {
  require(labels.size() == candidates.size() && allUsable(labels),
          "labels must hold a probability for each candidate");
  require(weights.size() == targetCount() && allUsable(weights),
          "weights must hold a number of 0 or more for each target");
}

}  // namespace polyseme
