#pragma once

#include "core/kernels/views.h"

// The steps between products, a row at a time.
namespace polyseme::core {
namespace {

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

}  // namespace
}  // namespace polyseme::core
