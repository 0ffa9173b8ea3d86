// layerNorm(residual + dropout(input)) in one pass. A warp holds a row of kWidth in its registers.
constexpr int kLanes = 32;
constexpr int kRuns = kWidth / (4 * kLanes);  // of four neighbouring columns, in each lane

__device__ int columnOf(int run) { return 4 * ((run * kLanes) + threadIdx.x); }
__device__ int warpIndex() { return (blockIdx.x * blockDim.y) + threadIdx.y; }
__device__ float meanOfRow(float laneSum) { return sumOver<kLanes>(laneSum) / kWidth; }

struct alignas(16) Run {
  float at[4];
};

__device__ Run loadRun(const void* matrix, Word64 index) {
  const auto values = load<4>(static_cast<const bf16*>(matrix) + index);
  return {valueAt(values, 0), valueAt(values, 1), valueAt(values, 2), valueAt(values, 3)};
}

__device__ void storeRun(void* matrix, Word64 index, const Run& run) {
  store<4>(static_cast<bf16*>(matrix) + index,
           {pack(run.at[0], run.at[1]), pack(run.at[2], run.at[3])});
}

__device__ Run runOf(const float* vector, int run) {
  return *reinterpret_cast<const Run*>(vector + columnOf(run));
}

// One draw of SplitMix64 decides four values.
__device__ Run dropOut(const NormaliseArguments& in, Word64 index, Run run) {
  if (in.dropout == 0) return run;
  Word64 bits = in.seed + (index * 0x9e3779b97f4a7c15ULL);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  bits ^= bits >> 31;
  const auto threshold = static_cast<unsigned>(in.dropout * 65536);
  const float boost = 1 / (1 - in.dropout);
  for (int i = 0; i < 4; ++i) {
    run.at[i] *= static_cast<unsigned short>(bits >> (16 * i)) >= threshold ? boost : 0;
  }
  return run;
}

extern "C" __global__ void addAndNormalise(const __grid_constant__ NormaliseArguments in) {
  const int row = warpIndex();
  if (row >= in.rows) return;
  const Word64 start = Word64(row) * kWidth;

  Run x[kRuns];
  Run residual[kRuns];
  for (int run = 0; run < kRuns; ++run) {
    x[run] = loadRun(in.input, start + columnOf(run));
    residual[run] = loadRun(in.residual, start + columnOf(run));
  }
  float sum = 0;
  for (int run = 0; run < kRuns; ++run) {
    x[run] = dropOut(in, start + columnOf(run), x[run]);
    for (int i = 0; i < 4; ++i) sum += x[run].at[i] += residual[run].at[i];
  }
  const float mean = meanOfRow(sum);
  float squares = 0;
  for (auto& run : x) {
    for (auto& value : run.at) {
      value -= mean;
      squares += value * value;
    }
  }
  const float inverseDeviation = rsqrtf(meanOfRow(squares) + in.epsilon);
  if (in.standardised) in.inverseDeviations[row] = inverseDeviation;

#pragma unroll
  for (int run = 0; run < kRuns; ++run) {
    for (auto& value : x[run].at) value *= inverseDeviation;
    if (in.standardised) storeRun(in.standardised, start + columnOf(run), x[run]);
    const Run gain = runOf(in.gain, run);
    const Run bias = runOf(in.bias, run);
    for (int i = 0; i < 4; ++i) x[run].at[i] = (x[run].at[i] * gain.at[i]) + bias.at[i];
    storeRun(in.output, start + columnOf(run), x[run]);
  }
}

extern "C" __global__ void gradients(const __grid_constant__ NormaliseArguments in) {
  Run forGain[kRuns] = {};
  Run forBias[kRuns] = {};
  for (int row = warpIndex(); row < in.rows; row += gridDim.x * blockDim.y) {
    const Word64 start = Word64(row) * kWidth;
    Run x[kRuns];
    Run slopes[kRuns];
    float sum = 0;
    float dot = 0;
#pragma unroll
    for (int run = 0; run < kRuns; ++run) {
      x[run] = loadRun(in.standardised, start + columnOf(run));
      slopes[run] = loadRun(in.outputGradient, start + columnOf(run));
      const Run gain = runOf(in.gain, run);
      for (int i = 0; i < 4; ++i) {
        forGain[run].at[i] += slopes[run].at[i] * x[run].at[i];
        forBias[run].at[i] += slopes[run].at[i];
        sum += slopes[run].at[i] *= gain.at[i];
        dot += slopes[run].at[i] * x[run].at[i];
      }
    }
    const float mean = meanOfRow(sum);
    const float meanDot = meanOfRow(dot);
    const float inverseDeviation = in.inverseDeviations[row];
#pragma unroll
    for (int run = 0; run < kRuns; ++run) {
      for (int i = 0; i < 4; ++i) {
        slopes[run].at[i] =
            (slopes[run].at[i] - mean - (x[run].at[i] * meanDot)) * inverseDeviation;
      }
      const Word64 index = start + columnOf(run);
      storeRun(in.residualGradient, index, slopes[run]);
      storeRun(in.inputGradient, index, dropOut(in, index, slopes[run]));
    }
  }
  float* share = in.normGradients + (2 * kWidth * warpIndex());
  for (int run = 0; run < kRuns; ++run) {
    *reinterpret_cast<Run*>(share + columnOf(run)) = forGain[run];
    *reinterpret_cast<Run*>(share + kWidth + columnOf(run)) = forBias[run];
  }
}
