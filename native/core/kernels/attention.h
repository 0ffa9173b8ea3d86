#pragma once

#include "core/kernels/row_steps.h"

// Attention. Each lane of the scores follows one query, so the softmax never adds across a
// register.
namespace polyseme::core {
namespace {

constexpr int kQueries = 2 * kLanes;
constexpr int kFloatRows = kLanes == 16 ? 8 : kTileRows;
constexpr float kLog2E = 1.44269504F;
static_assert(kQueries <= kMostQueries);

// finish(row, v, the sum over k of factors[row, k] * vectors[k, v])
template <int kRows, int kVectors>
INLINED void multiplyFloats(const float* factors, int64_t rowStride, int64_t depthStride,
                            const float* vectors, int64_t stride, int64_t depth, auto finish) {
  Floats sums[kRows][kVectors] = {};
  for (int64_t k = 0; k < depth; ++k, factors += depthStride, vectors += stride) {
    Floats columns[kVectors];
    UNROLLED for (int v = 0; v < kVectors; ++v) columns[v] = load(vectors + (v * kLanes));
    UNROLLED for (int row = 0; row < kRows; ++row) {
      const auto factor = splat(factors[row * rowStride]);
      UNROLLED for (int v = 0; v < kVectors; ++v) {
        sums[row][v] = multiplyAdd(factor, columns[v], sums[row][v]);
      }
    }
  }
  UNROLLED for (int row = 0; row < kRows; ++row) {
    UNROLLED for (int v = 0; v < kVectors; ++v) finish(row, v, sums[row][v]);
  }
}

// Up to kQueries neighbouring queries, in one head.
struct QueryBlock {
  const AttentionView& sequence;
  int64_t first;
  int64_t count;
  int64_t head;
  int64_t width;     // of a head
  float* features;   // [width, kQueries]
  float* scores;     // [keys, kQueries], as powers of two
  RowsView outputs;  // [count, heads * width]
};

// Spare lanes repeat the last query.
void transposeQueries(const QueryBlock& block) {
  const auto [sequence, first, count, head, width, features, scores, outputs] = block;
  const auto scale = kLog2E / __builtin_sqrtf(static_cast<float>(width));
  const auto* queries = valuesOf(sequence.queries, first) + (head * width);
  const auto stride = sequence.queries.stride;
  for (int64_t query = 0; query < count; query += kLanes) {
    for (int64_t feature = 0; feature < width; feature += kLanes) {
      Floats square[kLanes];
      UNROLLED for (int i = 0; i < kLanes; ++i) {
        square[i] = load(queries + (lesser(query + i, count - 1) * stride) + feature) * scale;
      }
      transpose(square);
      UNROLLED for (int i = 0; i < kLanes; ++i) {
        store(features + ((feature + i) * kQueries) + query, square[i]);
      }
    }
  }
}

void addDistanceBias(const QueryBlock& block) {
  const auto& sequence = block.sequence;
  const auto* centre =
      sequence.biasByDistance + (block.head * ((2 * sequence.farthest) + 1)) + sequence.farthest;
  for (int64_t i = 0; i < block.count; ++i) {
    const auto query = block.first + i;
    const auto* biases =
        centre - (sequence.queryPositions != nullptr ? sequence.queryPositions[query] : query);
    for (int64_t key = 0; key < sequence.keys.count; ++key) {
      block.scores[(key * kQueries) + i] += biases[key] * kLog2E;
    }
  }
}

// Leaves the weights undivided, and gives what to multiply them by.
INLINED Floats softmax(float* scores, int64_t keys) {
  auto highest = load(scores);
  auto others = load(scores + ((keys - 1) * kQueries));
  for (int64_t key = 1; key + 1 < keys; key += 2) {
    highest = greater(load(scores + (key * kQueries)), highest);
    others = greater(load(scores + ((key + 1) * kQueries)), others);
  }
  highest = greater(highest, others);
  Floats total = {};
  for (int64_t key = 0; key < keys; ++key) {
    const auto weight = powerOfTwo(load(scores + (key * kQueries)) - highest);
    store(scores + (key * kQueries), weight);
    total += weight;
  }
  return 1 / total;
}

template <int kVectors>
[[gnu::flatten]] void attendInHead(const QueryBlock& block) {
  const auto keys = block.sequence.keys;
  const auto values = block.sequence.values;
  const auto outputs = block.outputs;
  const auto width = block.width;
  const auto column = block.head * width;
  auto* scores = block.scores;

  transposeQueries(block);
  forTiles<kFloatRows>(keys.count, [&]<int kRows>(int64_t key) {
    multiplyFloats<kRows, kVectors>(valuesOf(keys, key) + column, keys.stride, 1, block.features,
                                    kQueries, width, [&](int row, int v, Floats sum) {
                                      store(scores + ((key + row) * kQueries) + (v * kLanes), sum);
                                    });
  });
  if (block.sequence.biasByDistance != nullptr) addDistanceBias(block);
  float shares[kQueries] = {};
  for (int v = 0; v < kVectors; ++v) {
    store(shares + (v * kLanes), softmax(scores + (v * kLanes), keys.count));
  }

  // A narrow head spills into the next one's columns, which are written later.
  for (auto feature = column; feature < column + width; feature += 2 * kLanes) {
    forTiles<kFloatRows>(block.count, [&]<int kRows>(int64_t query) {
      multiplyFloats<kRows, 2>(scores + query, 1, kQueries, values.values + feature, values.stride,
                               keys.count, [&](int row, int v, Floats sum) {
                                 store(valuesOf(outputs, query + row) + feature + (v * kLanes),
                                       sum * shares[query + row]);
                               });
    });
  }
}

void attend(const AttentionView& sequence, int64_t first, int64_t end, float* scratch) {
  const auto& output = sequence.output;
  for (; first < end; first += kQueries) {
    const auto count = lesser<int64_t>(kQueries, end - first);
    QueryBlock block{.sequence = sequence,
                     .first = first,
                     .count = count,
                     .head = 0,
                     .width = output.width / sequence.heads,
                     .features = scratch + (kQueries * output.stride),
                     .scores = scratch + (2 * kQueries * output.stride),
                     .outputs = {.values = scratch,
                                 .levels = reinterpret_cast<std::byte*>(levelsOf(output, first)),
                                 .quantisations = output.quantisations + first,
                                 .count = count,
                                 .width = output.width,
                                 .stride = output.stride}};
    for (; block.head < sequence.heads; ++block.head) {
      (count > kLanes ? attendInHead<2> : attendInHead<1>)(block);
    }
    for (int64_t row = 0; row < count; ++row) {
      for (auto i = output.width; i < padded(output.width); ++i)
        valuesOf(block.outputs, row)[i] = 0;
    }
    quantise(block.outputs, block.outputs);
  }
}

}  // namespace
}  // namespace polyseme::core
