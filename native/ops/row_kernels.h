#pragma once

#include <cstdint>

// The element-wise steps between int8 products. Each works on one row, while it is in the cache,
// and looks at no other: that is why a sentence's result cannot depend on its batch.
namespace polyseme::rows {

// value = scale * (byte - zeroPoint)
struct Quantisation {
  float scale = 1;
  int32_t zeroPoint = 0;
};

// What turns one row of integer products back into real numbers, by output column.
struct Columns {
  const float* scales;
  const int32_t* weightSums;
  const float* biases;
  int64_t count;
};

Quantisation quantise(const float* row, int64_t width, int32_t maxByte, uint8_t* bytes);
void dequantise(const int32_t* products, Quantisation input, const Columns& columns, float* row);
void gelu(float* row, int64_t width);
void addAndNormalise(float* row, const float* residual, const float* gain, const float* bias,
                     int64_t width, float epsilon);

}  // namespace polyseme::rows
