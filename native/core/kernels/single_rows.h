#pragma once

#include "core/kernels/row_steps.h"

// Adding or scoring one row of a table.
namespace polyseme::core {
namespace {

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
}  // namespace polyseme::core
