#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace polyseme {

// What a network accepts. A batch that is valid for these can index nothing out of range.
struct BatchLimits {
  int64_t vocabularySize = 0;
  int64_t maxSequenceTokens = 0;
  int64_t classCount = 0;    // 0 for a network without a head
  int64_t budgetFactor = 1;  // how many of its tokens the scheduler should count as one
};

// Many sequences end to end, with no padding. Sequences hold targets, and targets hold candidate
// classes. Each `offsets` list starts with 0 and has one more entry than there are owners.
struct Batch {
  std::vector<int32_t> tokens;
  std::vector<int32_t> tokenOffsets{0};   // by sequence
  std::vector<int32_t> targetOffsets{0};  // by sequence
  std::vector<int32_t> targetStarts;      // by target, counted from its sequence's first token
  std::vector<int32_t> targetEnds;
  std::vector<int32_t> candidateOffsets{0};  // by target
  std::vector<int32_t> candidates;

  // For training only.
  std::vector<float> labels;   // by candidate: the probability to learn
  std::vector<float> weights;  // by target: how much its loss counts
  // By target, if at all: a teacher's vector, whose length is how much it counts.
  std::vector<float> vectors;

  [[nodiscard]] size_t sequenceCount() const { return tokenOffsets.size() - 1; }
  [[nodiscard]] size_t targetCount() const { return targetStarts.size(); }
  [[nodiscard]] int32_t tokensIn(size_t sequence) const {
    return tokenOffsets[sequence + 1] - tokenOffsets[sequence];
  }

  void append(const Batch& source, size_t sequence);

  // Both throw std::invalid_argument, naming the field at fault.
  void validate(const BatchLimits& limits) const;
  void validateLabels() const;
};

// Takes what is computed for a batch, in order.
using ValueSink = std::function<void(std::span<const float> values)>;

}  // namespace polyseme
