// What attention.cpp passes to the kernels of attention.cu. Both compile this file.
struct AttentionArguments {
  // bf16, [rows, heads * head width]. The strides let them be columns of one joint product.
  const void* queries;
  const void* keys;
  const void* values;
  int queryStride;
  int keyStride;  // of the values too

  const int* queryOffsets;  // by sequence
  const int* keyOffsets;
  const int* queryPositions;  // within their sequences; null when every token is a query
  const float* biases;        // [heads, distances], with distance 0 in the middle; or null
  int distances;
  int heads;

  void* output;    // bf16, as the queries
  float* logSums;  // [query rows, heads]: the logarithm of the softmax's denominator

  // For the backward pass. The gradients are bf16, with no gaps between rows.
  const void* outputGradient;
  float* meanGradients;  // as logSums: the mean gradient of a query's probabilities
  void* queryGradient;
  void* keyGradient;
  void* valueGradient;
};
