#pragma once

#include "core/kernels/views.h"

// Packing a matrix of weights, and multiplying rows by it.
namespace polyseme::core {
namespace {

constexpr int kPanelOutputs = kTileVectors * kLanes;
constexpr int kDepthStep = 4 / sizeof(Level);  // the inputs that one lane of dot() takes
static_assert(kAlignment % kPanelOutputs == 0);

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

}  // namespace
}  // namespace polyseme::core
