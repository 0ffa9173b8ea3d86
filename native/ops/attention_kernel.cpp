#include "ops/attention_kernel.h"

#include <array>
#include <cmath>
#include <vector>

#include "ops/simd.h"

namespace polyseme {
namespace {

// Each vector lane follows one query, so the softmax never has to add across a register.
constexpr int64_t kLanes = 16;
struct alignas(64) Lanes : std::array<float, kLanes> {};

// Sums that are kept in registers together, to hide the latency of each multiply-add.
constexpr int64_t kTile = 8;

// out[row] = sum over k of matrix[row * rowStride + k * depthStride] * in[k]
// `out` must have room for a whole last tile.
INLINED void multiply(const float* matrix, int64_t rows, int64_t rowStride, int64_t depth,
                      int64_t depthStride, const Lanes* in, Lanes* out) {
  for (int64_t first = 0; first < rows; first += kTile) {
    std::array<const float*, kTile> tile{};
    for (int64_t i = 0; i < kTile; ++i) {
      tile[i] = matrix + (std::min(first + i, rows - 1) * rowStride);
    }
    std::array<Lanes, kTile> sums{};
    for (int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 8
      for (int64_t i = 0; i < kTile; ++i) {
        const float factor = tile[i][k * depthStride];
#pragma omp simd
        for (int64_t lane = 0; lane < kLanes; ++lane) sums[i][lane] += factor * in[k][lane];
      }
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < kTile; ++i) {
#pragma omp simd
      for (int64_t lane = 0; lane < kLanes; ++lane) out[first + i][lane] = sums[i][lane];
    }
  }
}

INLINED void softmax(Lanes* scores, int64_t count) {
  Lanes highest = scores[0];
  for (int64_t key = 1; key < count; ++key) {
#pragma omp simd
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      highest[lane] = greater(highest[lane], scores[key][lane]);
    }
  }
  Lanes total{};
  for (int64_t key = 0; key < count; ++key) {
#pragma omp simd
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      // The floor keeps later products clear of denormal numbers, which are very slow.
      const float exponent = greater(scores[key][lane] - highest[lane], -40.0F);
      scores[key][lane] = expOfNegative(exponent);
      total[lane] += scores[key][lane];
    }
  }
  for (auto& sum : total) sum = 1 / sum;
  for (int64_t key = 0; key < count; ++key) {
#pragma omp simd
    for (int64_t lane = 0; lane < kLanes; ++lane) scores[key][lane] *= total[lane];
  }
}

VECTORISED void attend(const AttentionHead& head, Lanes* features, Lanes* scores) {
  const auto [queries, keys, values, output, queryCount, keyCount, width, stride, bias,
              biasStride] = head;
  const float scale = 1 / std::sqrt(static_cast<float>(width));
  for (int64_t first = 0; first < queryCount; first += kLanes) {
    const auto lanes = std::min(kLanes, queryCount - first);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const float* query = queries + ((first + lane) * stride);
      for (int64_t i = 0; i < width; ++i) features[i][lane] = query[i] * scale;
    }
    multiply(keys, keyCount, stride, width, 1, features, scores);
    for (int64_t lane = 0; bias != nullptr && lane < lanes; ++lane) {
      const float* row = bias + ((first + lane) * biasStride);
      for (int64_t key = 0; key < keyCount; ++key) scores[key][lane] += row[key];
    }
    softmax(scores, keyCount);
    multiply(values, width, 1, keyCount, stride, scores, features);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      float* row = output + ((first + lane) * stride);
      for (int64_t i = 0; i < width; ++i) row[i] = features[i][lane];
    }
  }
}

}  // namespace

void attendOnCpu(const AttentionHead& head) {
  thread_local std::vector<Lanes> scratch;
  const auto featureRows = head.width + kTile;
  scratch.resize(std::max<size_t>(scratch.size(), featureRows + head.keyCount + kTile));
  attend(head, scratch.data(), &scratch[featureRows]);
}

}  // namespace polyseme
