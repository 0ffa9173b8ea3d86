// Precedes each of the other .cu files. They are compiled at run time, with no header to include.
using bf16 = unsigned short;
using Pair = unsigned;  // two bf16 values
using Word64 = unsigned long long;

// Values that are loaded or stored in one instruction.
template <int kValues>
struct alignas(2 * kValues) Packed {
  Pair pairs[kValues / 2];
};

template <int kValues>
__device__ Packed<kValues> load(const bf16* from) {
  return *reinterpret_cast<const Packed<kValues>*>(from);
}

template <int kValues>
__device__ void store(bf16* to, Packed<kValues> values) {
  *reinterpret_cast<Packed<kValues>*>(to) = values;
}

__device__ Pair pack(float first, float second) {
  Pair pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}

template <int kValues>
__device__ float valueAt(const Packed<kValues>& values, int index) {
  const Pair pair = values.pairs[index / 2];
  return __uint_as_float(index % 2 == 0 ? pair << 16 : pair & 0xffff0000U);
}

// These two combine a value over each group of kGroup neighbouring lanes.
template <int kGroup>
__device__ float sumOver(float x) {
  for (int step = 1; step < kGroup; step *= 2) x += __shfl_xor_sync(~0U, x, step);
  return x;
}

template <int kGroup>
__device__ float maxOver(float x) {
  for (int step = 1; step < kGroup; step *= 2) x = fmaxf(x, __shfl_xor_sync(~0U, x, step));
  return x;
}
