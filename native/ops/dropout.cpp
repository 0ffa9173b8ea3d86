#include "ops/dropout.h"

#include <ATen/ops/empty.h>

#include <random>

#include "ops/simd.h"

namespace polyseme {
namespace {

std::mt19937_64& threadStream() {
  thread_local std::mt19937_64 stream;  // NOLINT(*-msc32-c,*-msc51-cpp): seedCpuDropout seeds it
  return stream;
}

// Wellons's lowbias32.
INLINED uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x7feb352d;
  x = (x ^ (x >> 15)) * 0x846ca68b;
  return x ^ (x >> 16);
}

// LibTorch draws random numbers one at a time. A hash of each value's place is vectorised.
VECTORISED void drawMask(float* mask, int64_t count, double rate, uint64_t key) {
  const auto threshold = static_cast<uint32_t>(rate * UINT32_MAX);
  const auto scale = static_cast<float>(1 / (1 - rate));
  const auto [low, high] = std::pair<uint32_t, uint32_t>(key, key >> 32);
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    mask[i] = scramble(scramble(static_cast<uint32_t>(i) + low) ^ high) < threshold ? 0 : scale;
  }
}

}  // namespace

void seedCpuDropout(uint64_t seed) { threadStream().seed(seed); }

at::Tensor dropOutOnCpu(const at::Tensor& x, double rate) {
  const auto mask = at::empty(x.sizes(), at::kFloat);
  drawMask(mask.data_ptr<float>(), mask.numel(), rate, threadStream()());
  return x.to(at::kFloat).mul(mask);
}

}  // namespace polyseme
