#include "word2vec/word2vec.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>
#include <utility>

#include "common/errors.h"
#include "runtime/finish_writing.h"
#include "word2vec/cbow.h"

namespace polyseme {
namespace {

constexpr int64_t kChunkIds = 1 << 15;
constexpr double kFirstRate = 0.05;
constexpr double kSubsampling = 1e-4;

// SplitMix64: the standard generators cost more than the rest of the sampling.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint32_t next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    return static_cast<uint32_t>(((x ^ (x >> 27)) * 0x94d049bb133111eb) >> 32);
  }
  int64_t below(uint64_t limit) { return static_cast<int64_t>((next() * limit) >> 32); }

 private:
  uint64_t state_;
};

// Decides which words of the text are learned from, and which serve as negative samples.
class Sampler {
 public:
  explicit Sampler(const std::vector<int32_t>& counts) : words_(counts.size()) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    std::vector<double> noise;
    for (size_t id = 0; id < counts.size(); ++id) {
      if (counts[id] <= 0) continue;
      // Mikolov et al. 2013: frequent words are mostly skipped, and noise follows count^0.75.
      const double rarity = kSubsampling * std::abs(total) / counts[id];
      const double kept = std::min(1.0, std::sqrt(rarity) + rarity);
      words_[id] = {.row = rowCount_++, .keptBelow = static_cast<uint32_t>(kept * UINT32_MAX)};
      noise.push_back(std::pow(counts[id], 0.75));
    }
    require(rowCount_ > 0, "counts must hold a word that occurs");
    const double slotsPerUnit = 16.0 * rowCount_ / std::accumulate(noise.begin(), noise.end(), 0.0);
    double slots = 0;
    for (int32_t row = 0; row < rowCount_; ++row) {
      slots += noise[row] * slotsPerUnit;
      noiseTable_.resize(static_cast<size_t>(std::ceil(slots)), row);
    }
  }

  [[nodiscard]] int32_t rowCount() const { return rowCount_; }
  int32_t negative(Random& random) const { return noiseTable_[random.below(noiseTable_.size())]; }

  void appendIfKept(int32_t id, Random& random, std::vector<int32_t>& rows) const {
    require(id < std::ssize(words_), "the corpus holds an id that counts lacks");
    if (random.next() < words_[id].keptBelow) rows.push_back(words_[id].row);
  }

 private:
  struct Word {
    int32_t row = 0;
    uint32_t keptBelow = 0;
  };

  std::vector<Word> words_;
  std::vector<int32_t> noiseTable_;
  int32_t rowCount_ = 0;
};

class Run {
 public:
  explicit Run(const Word2vecOptions& options)
      : options_(options),
        sampler_(options.counts),
        cbow_(sampler_.rowCount(), options.dimensions, options.seed),
        chunksPerEpoch_((static_cast<int64_t>(std::filesystem::file_size(options.corpusPath) /
                                              sizeof(int32_t)) +
                         kChunkIds - 1) /
                        kChunkIds),
        chunks_(chunksPerEpoch_ * options.epochs) {}

  void work(const Progress& progress) {
    try {
      std::ifstream file(options_.corpusPath, std::ios::binary);
      require(file.is_open(), "corpusPath cannot be opened");
      for (auto chunk = nextChunk_++; chunk < chunks_; chunk = nextChunk_++) {
        const double done = static_cast<double>(chunk) / static_cast<double>(chunks_);
        Random random((options_.seed << 32) + chunk);
        learn(read(file, chunk % chunksPerEpoch_), random,
              static_cast<float>(kFirstRate * (1 - done)));
        progress(done);
      }
    } catch (...) {
      nextChunk_ = chunks_;  // stops the other threads
      throw;
    }
  }

  void save() const {
    std::ofstream file(options_.outputPath, std::ios::binary);
    for (int64_t row = 0; row < sampler_.rowCount(); ++row) {
      const auto vector = cbow_.vector(row);
      file.write(reinterpret_cast<const char*>(vector.data()),
                 static_cast<std::streamsize>(vector.size_bytes()));
    }
    finishWriting(file, options_.outputPath);
  }

 private:
  static std::vector<int32_t> read(std::ifstream& file, int64_t chunk) {
    constexpr std::streamsize kChunkBytes = kChunkIds * sizeof(int32_t);
    std::vector<int32_t> ids(kChunkIds + 1, -1);
    file.clear();
    file.seekg(chunk * kChunkBytes);
    file.read(reinterpret_cast<char*>(ids.data()), kChunkBytes);
    return ids;
  }

  void learn(const std::vector<int32_t>& ids, Random& random, float rate) {
    std::vector<int32_t> rows;
    rows.reserve(ids.size());  // windows point into it, so it must not move
    std::vector<Cbow::Position> positions;
    int64_t sentenceStart = 0;
    for (const auto id : ids) {
      if (id >= 0) {
        sampler_.appendIfKept(id, random, rows);
        continue;
      }
      const auto sentence = std::span(rows).subspan(std::exchange(sentenceStart, std::ssize(rows)));
      for (int64_t i = 0; sentence.size() > 1 && i < std::ssize(sentence); ++i) {
        const auto reach = 1 + random.below(options_.window);
        const auto first = std::max<int64_t>(0, i - reach);
        const auto end = std::min<int64_t>(std::ssize(sentence), i + reach + 1);
        positions.push_back({.window = sentence.subspan(first, end - first), .centre = i - first});
      }
    }

    // A block's positions lie far apart. Neighbours have nearly the same context, and would push
    // the negative samples that they share too far in one direction.
    const auto blocks = (std::ssize(positions) + Cbow::kBlockPositions - 1) / Cbow::kBlockPositions;
    std::vector<int32_t> negatives(options_.negatives);
    std::vector<Cbow::Position> block;
    for (int64_t first = 0; first < blocks; ++first) {
      block.clear();
      for (auto i = first; i < std::ssize(positions); i += blocks) block.push_back(positions[i]);
      for (auto& negative : negatives) negative = sampler_.negative(random);
      cbow_.learn(block, negatives, rate);
    }
  }

  const Word2vecOptions& options_;
  Sampler sampler_;
  Cbow cbow_;
  int64_t chunksPerEpoch_;
  int64_t chunks_;
  std::atomic<int64_t> nextChunk_ = 0;
};

}  // namespace

void trainWord2vec(const Word2vecOptions& options, const Progress& progress) {
  require(options.dimensions >= 1 && options.dimensions <= 4096,
          "dimensions must be from 1 to 4096");
  require(options.window >= 1, "window must be 1 or more");
  require(options.negatives >= 1 && options.negatives <= 100, "negatives must be from 1 to 100");

  Run run(options);
  std::vector<std::future<void>> workers;
  workers.reserve(options.threads);
  for (int64_t i = 0; i < options.threads; ++i) {
    workers.push_back(std::async(std::launch::async, [&] { run.work(progress); }));
  }
  for (auto& worker : workers) worker.get();
  run.save();
}

}  // namespace polyseme
