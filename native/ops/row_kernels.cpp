#include "ops/row_kernels.h"

#include <cmath>

#include "ops/simd.h"

namespace polyseme::rows {

VECTORISED Quantisation quantise(const float* row, int64_t width, int32_t maxByte, uint8_t* bytes) {
  // Floats of one sign are ordered as their bits are, and integer extremes vectorise far better.
  int32_t highBits = 0;
  uint32_t lowBits = std::bit_cast<uint32_t>(-0.0F);
  for (int64_t i = 0; i < width; ++i) {
    highBits = std::max(highBits, std::bit_cast<int32_t>(row[i]));
    lowBits = std::max(lowBits, std::bit_cast<uint32_t>(row[i]));
  }
  const auto low = std::bit_cast<float>(lowBits);
  const float range = std::bit_cast<float>(highBits) - low;
  if (!std::isfinite(range)) return {.scale = range};  // the result will be NaN, and is refused

  const float scale = greater(range / static_cast<float>(maxByte), 1e-20F);
  const float inverse = 1 / scale;
  const auto zeroPoint = static_cast<int32_t>(std::lround(-low * inverse));
  const float shift = static_cast<float>(zeroPoint) + 0.5F;
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) {
    const auto level = static_cast<int32_t>((row[i] * inverse) + shift);
    bytes[i] = static_cast<uint8_t>(level < maxByte ? level : maxByte);
  }
  return {.scale = scale, .zeroPoint = zeroPoint};
}

VECTORISED void dequantise(const int32_t* products, Quantisation input, const Columns& columns,
                           float* row) {
  const auto [scales, weightSums, biases, count] = columns;
  for (int64_t i = 0; i < count; ++i) {
    const auto centred = static_cast<float>(products[i] - (input.zeroPoint * weightSums[i]));
    row[i] = (centred * input.scale * scales[i]) + biases[i];
  }
}

// x * Phi(x), with Phi - 1/2 as an odd polynomial fitted on [-4, 4]. The error, under 2e-4, is far
// below int8's own.
VECTORISED void gelu(float* row, int64_t width) {
  for (int64_t i = 0; i < width; ++i) {
    const float x = lesser(greater(row[i], -4.0F), 4.0F);
    float series = 0;
    for (const float term :
         {-1.274693720e-09F, 1.027705439e-07F, -3.626595318e-06F, 7.452119530e-05F,
          -1.004524599e-03F, 9.499407596e-03F, -6.587982281e-02F, 3.986707094e-01F}) {
      series = (series * (x * x)) + term;
    }
    row[i] *= 0.5F + (x * series);
  }
}

VECTORISED void addAndNormalise(float* row, const float* residual, const float* gain,
                                const float* bias, int64_t width, float epsilon) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) {
    row[i] += residual[i];
    sum += row[i];
  }
  const float mean = sum / static_cast<float>(width);
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int64_t i = 0; i < width; ++i) squares += (row[i] - mean) * (row[i] - mean);

  const float inverseDeviation = 1 / std::sqrt((squares / static_cast<float>(width)) + epsilon);
  for (int64_t i = 0; i < width; ++i) {
    row[i] = ((row[i] - mean) * inverseDeviation * gain[i]) + bias[i];
  }
}

}  // namespace polyseme::rows
