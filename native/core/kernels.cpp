#include "core/kernels.h"

#include "core/vectors.h"

namespace polyseme::core {
namespace {

constexpr int kPanelOutputs = kTileVectors * kLanes;
constexpr int kDepthStep = 4 / sizeof(Level);  // the inputs that one lane of dot() takes
static_assert(kAlignment % kPanelOutputs == 0);

INLINED Level* levelsOf(const RowsView& rows, int64_t row) {
  return reinterpret_cast<Level*>(rows.levels) + (row * rows.stride);
}

INLINED float* valuesOf(const RowsView& rows, int64_t row) {
  return rows.values + (row * rows.stride);
}

// Products

void pack(const int8_t* weights, int64_t inputs, int8_t* panels, float* sums) {
  for (int64_t first = 0; first < kAlignment; first += kPanelOutputs) {
    for (int64_t k = 0; k < inputs; k += kDepthStep) {
      for (int64_t output = first; output < first + kPanelOutputs; ++output, panels += kDepthStep) {
        __builtin_memcpy(panels, weights + (output * inputs) + k, kDepthStep);
      }
    }
  }
  for (int64_t output = 0; output < kAlignment; ++output) {
    int32_t sum = 0;
    for (int64_t k = 0; k < inputs; ++k) sum += weights[(output * inputs) + k];
    sums[output] = static_cast<float>(sum);
  }
}

template <int kRows>
INLINED void multiplyTile(const RowsView& x, int64_t firstRow, const PackedView& weights,
                          int64_t firstOutput, const RowsView& product) {
  const auto inputs = weights.inputs;
  const auto stride = x.stride;
  const auto* levels = levelsOf(x, firstRow);
  const auto* panel = weights.panels + (firstOutput * inputs);
  // The first few tiles each fetch a share of the next panel, which other programs may have pushed
  // out of every cache.
  constexpr int kShares = 4, kFetchedByInput = kPanelOutputs / kShares;
  const auto share = lesser<int64_t>(firstRow / kTileRows, kShares - 1);
  const auto ahead =
      reinterpret_cast<uintptr_t>(panel) + ((kPanelOutputs + (share * kFetchedByInput)) * inputs);
  Ints sums[kRows][kTileVectors] = {};
  for (int64_t k = 0; k < inputs; k += kDepthStep, panel += kPanelOutputs * kDepthStep) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + (k * kFetchedByInput)), 0, 2);
    Ints columns[kTileVectors];
    UNROLLED for (int v = 0; v < kTileVectors; ++v) {
      columns[v] = loadWeights(panel + (v * kLanes * kDepthStep));
    }
    UNROLLED for (int row = 0; row < kRows; ++row) {
      const auto some = splat(load<int32_t>(levels + (row * stride) + k));
      UNROLLED for (int v = 0; v < kTileVectors; ++v) {
        sums[row][v] = dot(sums[row][v], some, columns[v]);
      }
    }
  }

  const auto* quantisations = x.quantisations + firstRow;
  auto* values = valuesOf(product, firstRow) + firstOutput;
  const auto productStride = product.stride;
  const auto *scales = weights.scales, *weightSums = weights.sums, *biases = weights.biases;
  UNROLLED for (int row = 0; row < kRows; ++row) {
    const auto scale = splat(quantisations[row].scale);
    const auto shift = splat(-quantisations[row].zeroPoint);
    UNROLLED for (int v = 0; v < kTileVectors; ++v) {
      const auto output = firstOutput + (v * kLanes);
      const auto centred = multiplyAdd(shift, load(weightSums + output),
                                       __builtin_convertvector(sums[row][v], Floats));
      store(values + (row * productStride) + (v * kLanes),
            multiplyAdd(centred * scale, load(scales + output), load(biases + output)));
    }
  }
}

// A panel stays in the nearest cache while all the rows pass it.
[[gnu::flatten]] void multiply(const RowsView& x, const PackedView& weights,
                               const RowsView& product) {
  for (int64_t output = 0; output < weights.outputs; output += kPanelOutputs) {
    forTiles<kTileRows>(x.count, [&]<int kRows>(int64_t first) {
      multiplyTile<kRows>(x, first, weights, output, product);
    });
  }
}

// The steps between products, a row at a time

// Neighbouring vectors go to different extremes and sums, so that none waits for the one before.
constexpr int kChains = 4;

INLINED void forVectors(int64_t width, auto step) {
  for (int64_t first = 0; first < width; first += kChains * kLanes) {
    UNROLLED for (int chain = 0; chain < kChains; ++chain) step(first + (chain * kLanes), chain);
  }
}

// Each step of a row ends in a slow sum or extreme across a register. So a few rows take each step
// in turn, and one's wait is filled with the next one's work.
constexpr int kRowsAtOnce = 4;

INLINED void forRows(int64_t count, auto... steps) {
  for (int64_t first = 0; first < count; first += kRowsAtOnce) {
    const auto take = [&](auto step) {
      for (auto row = first; row < lesser(first + kRowsAtOnce, count); ++row) step(row);
    };
    (take(steps), ...);
  }
}

// Rounds the rows of x, once `earlierSteps` are done and `compute(row)(i)` has given the vector at
// each i, which it must leave in x.
INLINED void quantiseRows(const RowsView x, const RowsView result, auto compute,
                          auto... earlierSteps) {
  const auto width = padded(x.width);
  float inverses[kRowsAtOnce] = {};
  const auto measure = [&](int64_t row) {
    Floats lows[kChains] = {};
    Floats highs[kChains] = {};
    forVectors(width, [&, vectorAt = compute(row)](int64_t i, int chain) {
      const auto some = vectorAt(i);
      lows[chain] = lesser(some, lows[chain]);
      highs[chain] = greater(some, highs[chain]);
    });
    const auto low = lesser(lesser(lows[0], lows[1]), lesser(lows[2], lows[3]));
    const auto high = greater(greater(highs[0], highs[1]), greater(highs[2], highs[3]));
    const auto depth = highestOf(-low)[0];
    const auto range = greater(depth + highestOf(high)[0], 1e-18F);
    // Zero falls on a level. One is spare, so that rounding passes neither end.
    constexpr float kSteps = kHighest - kLowest - 1;
    const auto inverse = inverses[row % kRowsAtOnce] = kSteps / range;
    const auto zeroPoint = (((depth * inverse) + (kLowest + 0.25F)) + kRounder) - kRounder;
    result.quantisations[row] = {.scale = range * (1 / kSteps), .zeroPoint = zeroPoint};
  };
  forRows(x.count, earlierSteps..., measure, [&](int64_t row) {
    const auto inverse = splat(inverses[row % kRowsAtOnce]);
    const auto shift = splat(result.quantisations[row].zeroPoint + kRounder);
    forVectors(width,
               [=, values = valuesOf(x, row), levels = levelsOf(result, row)](int64_t i, int) {
                 store(levels + i, narrow(Ints(multiplyAdd(load(values + i), inverse, shift))));
               });
  });
}

[[gnu::flatten]] void quantise(const RowsView& x, const RowsView& result) {
  quantiseRows(x, result, [&](int64_t row) {
    return [values = valuesOf(x, row)](int64_t i) { return load(values + i); };
  });
}

[[gnu::flatten]] void gelu(const RowsView& x, const RowsView& result) {
  quantiseRows(x, result, [&](int64_t row) {
    return [values = valuesOf(x, row)](int64_t i) {
      const auto activated = geluOf(load(values + i));
      store(values + i, activated);
      return activated;
    };
  });
}

[[gnu::flatten]] void normalise(const RowsView& x, const RowsView& residual, const NormView& norm) {
  const auto share = 1 / static_cast<float>(x.width);
  float means[kRowsAtOnce] = {};
  float inverseDeviations[kRowsAtOnce] = {};
  const auto addAndMeasure = [&](int64_t row) {
    auto* values = valuesOf(x, row);
    const auto* added = residual.values != nullptr ? valuesOf(residual, row) : nullptr;
    Floats sums[kChains] = {};
    Floats squares[kChains] = {};
    forVectors(padded(x.width), [&](int64_t i, int chain) {
      const auto sum = added != nullptr ? load(values + i) + load(added + i) : load(values + i);
      store(values + i, sum);
      sums[chain] += sum;
      squares[chain] = multiplyAdd(sum, sum, squares[chain]);
    });
    const auto mean = sumOf((sums[0] + sums[1]) + (sums[2] + sums[3]))[0] * share;
    const auto meanSquare = sumOf((squares[0] + squares[1]) + (squares[2] + squares[3]))[0] * share;
    const auto variance = greater(meanSquare - (mean * mean), 0.0F);
    means[row % kRowsAtOnce] = mean;
    inverseDeviations[row % kRowsAtOnce] = 1 / __builtin_sqrtf(variance + norm.epsilon);
  };
  const auto standardise = [&](int64_t row) {
    return [norm, values = valuesOf(x, row), mean = means[row % kRowsAtOnce],
            inverseDeviation = inverseDeviations[row % kRowsAtOnce]](int64_t i) {
      const auto standard = (load(values + i) - mean) * inverseDeviation;
      const auto normal = multiplyAdd(standard, load(norm.gain + i), load(norm.bias + i));
      store(values + i, normal);
      return normal;
    };
  };
  quantiseRows(x, x, standardise, addAndMeasure);
}

// Attention. Each lane of the scores follows one query, so the softmax never adds across a
// register.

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

// Single rows

template <typename T>
void addRow(float* __restrict sum, const T* __restrict row, float factor, int64_t width) {
  for (int64_t i = 0; i < width; ++i) sum[i] += factor * static_cast<float>(row[i]);
}

template <typename T>
float dotRow(const float* x, const T* row, int64_t width) {
  constexpr int kStep = kChains * kLanes;
  float sums[kStep] = {};
  int64_t first = 0;
  for (; first + kStep <= width; first += kStep) {
#pragma omp simd
    for (int i = 0; i < kStep; ++i) sums[i] += x[first + i] * static_cast<float>(row[first + i]);
  }
  Floats lanes = {};
  for (int i = 0; i < kStep; i += kLanes) lanes += load(sums + i);
  auto sum = sumOf(lanes)[0];
  for (; first < width; ++first) sum += x[first] * static_cast<float>(row[first]);
  return sum;
}

}  // namespace

// The build names it.
extern const Kernels POLYSEME_KERNELS{.name = kName,
                                      .levelBytes = sizeof(Level),
                                      .pack = pack,
                                      .multiply = multiply,
                                      .quantise = quantise,
                                      .gelu = gelu,
                                      .normalise = normalise,
                                      .attend = attend,
                                      .addBytes = addRow<int8_t>,
                                      .addFloats = addRow<float>,
                                      .dotBytes = dotRow<int8_t>,
                                      .dotFloats = dotRow<float>};

}  // namespace polyseme::core
