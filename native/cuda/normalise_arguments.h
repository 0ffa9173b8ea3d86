// What normalise.cpp passes to the kernels of normalise.cu. Both compile this file.
struct NormaliseArguments {
  int rows;
  float dropout;
  unsigned long long seed;  // the backward pass draws the same mask from it
  const float* gain;

  // Matrices are bf16, [rows, width].
  const void* input;
  const void* residual;
  const float* bias;
  float epsilon;
  void* output;

  // Kept for the backward pass; null when there will be none.
  void* standardised;
  float* inverseDeviations;

  const void* outputGradient;
  void* inputGradient;
  void* residualGradient;
  float* normGradients;  // [warps, 2, width]: each warp's share for the gain and the bias
};
