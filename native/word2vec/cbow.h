#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace polyseme {

// The two matrices of word2vec's continuous bag of words, and its gradient step. Threads update
// them without locks (Hogwild): collisions are rare and do no harm.
class Cbow {
 public:
  // A block's positions share their negative samples, whose rows then stay in the L1 cache.
  // word2vec is bound by memory, and those rows are most of its traffic.
  static constexpr int64_t kBlockPositions = 8;

  struct Position {
    std::span<const int32_t> window;  // the word and its context
    int64_t centre;                   // the word's place in the window
  };

  Cbow(int64_t words, int64_t dimensions, uint64_t seed);

  // Learns from up to kBlockPositions positions.
  void learn(std::span<const Position> positions, std::span<const int32_t> negatives, float rate);

  [[nodiscard]] std::span<const float> vector(int64_t word) const;

  struct alignas(64) Line {
    static constexpr int64_t kFloats = 16;
    float values[kFloats];  // NOLINT(*-avoid-c-arrays): rows are read as runs of floats
  };

 private:
  int64_t dimensions_;
  int64_t linesPerRow_;  // rows are whole cache lines; the spare floats stay zero
  std::vector<Line> inputs_;
  std::vector<Line> outputs_;
};

}  // namespace polyseme
