#pragma once

#include <cstdint>

namespace polyseme {

// One attention head of one sequence. The first four matrices are slices of [rows, stride] arrays.
struct AttentionHead {
  const float* queries;
  const float* keys;
  const float* values;
  float* output;
  int64_t queryCount;
  int64_t keyCount;
  int64_t width;
  int64_t stride;
  const float* bias;  // [queries, biasStride], or null
  int64_t biasStride;
};

// output = softmax(queries keys^T / sqrt(width) + bias) values, for inference on a CPU. Sentences
// are so short that a general matrix library spends longer in setting up than in multiplying.
void attendOnCpu(const AttentionHead& head);

}  // namespace polyseme
