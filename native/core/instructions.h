#pragma once

#include <cstdint>

// All that differs between instruction sets, chosen by the compiler's flags. Only the kernels
// include it. Each set gives:
//   kLanes                    the 32-bit numbers in a register
//   kTileRows, kTileVectors   the tile of a product whose sums fit in the registers
//   Level, kLowest, kHighest  what activations are rounded to
//   dot(sums, levels, weights)  adds to each lane the products of the levels and weights in it
#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

#define INLINED [[gnu::always_inline]] inline

namespace polyseme::core {
namespace {

#if defined(__AVX512VNNI__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

template <typename T>
using Vector [[gnu::vector_size(kLanes * sizeof(T))]] = T;
using Floats = Vector<float>;
using Ints = Vector<int32_t>;

#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)

constexpr auto kName = kLanes == 16 ? "avx512-vnni" : "avx-vnni";
constexpr int kTileRows = 6, kTileVectors = kLanes / 4;
using Level = uint8_t;
constexpr int kLowest = 0, kHighest = 255;
// In assembly, as GCC 12 would copy each sum to another register and back.
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
#if defined(__AVX512VNNI__)
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(levels), "v"(weights));
#else
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(levels), "x"(weights));
#endif
  return sums;
}

#elif defined(__AVX2__)

constexpr auto kName = "avx2";
constexpr int kTileRows = 5, kTileVectors = 2;
using Level = uint8_t;
constexpr int kLowest = 0, kHighest = 128;  // two products then fit in 16 bits, and cannot saturate
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  const auto pairs = _mm256_maddubs_epi16(__m256i(levels), __m256i(weights));
  sums += Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  asm("" : "+x"(sums));  // keeps GCC from putting additions off until it runs out of registers
  return sums;
}

#elif defined(__x86_64__)

constexpr auto kName = "sse2";
constexpr int kTileRows = 5, kTileVectors = 2;
using Level = int16_t;
constexpr int kLowest = 0, kHighest = 255;
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  return sums + Ints(_mm_madd_epi16(__m128i(levels), __m128i(weights)));
}

#elif defined(__ARM_FEATURE_DOTPROD)

constexpr auto kName = "neon-dotprod";
constexpr int kTileRows = 5, kTileVectors = 4;
using Level = int8_t;
constexpr int kLowest = -128, kHighest = 127;
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  return vdotq_s32(sums, int8x16_t(levels), int8x16_t(weights));
}

#elif defined(__aarch64__)

constexpr auto kName = "neon";
constexpr int kTileRows = 4, kTileVectors = 4;
using Level = int8_t;
constexpr int kLowest = -128, kHighest = 127;
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  const auto a = int8x16_t(levels), b = int8x16_t(weights);
  const auto pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
  return vpadalq_s16(sums, pairs);
}

#elif defined(__wasm_relaxed_simd__)

constexpr auto kName = "wasm-relaxed";
constexpr int kTileRows = 4, kTileVectors = 2;
using Level = uint8_t;
constexpr int kLowest = 0, kHighest = 127;  // beyond which CPUs give different results
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  return wasm_i32x4_relaxed_dot_i8x16_i7x16_add(weights, levels, sums);
}

#elif defined(__wasm_simd128__)

constexpr auto kName = "wasm";
constexpr int kTileRows = 4, kTileVectors = 2;
using Level = int16_t;
constexpr int kLowest = 0, kHighest = 255;
INLINED Ints dot(Ints sums, Ints levels, Ints weights) {
  return sums + wasm_i32x4_dot_i16x8(levels, weights);
}

#else
#error "The core has no kernels for this processor. Its WebAssembly build runs anywhere."
#endif

// a * b + c. The compiler is told to fuse nothing itself, as it might do so in one tile and not in
// another, and a result would then depend on its row's place in the batch.
INLINED Floats multiplyAdd(Floats a, Floats b, Floats c) {
#if defined(__AVX512VNNI__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#elif defined(__wasm_relaxed_simd__)
  return Floats(wasm_f32x4_relaxed_madd(v128_t(a), v128_t(b), v128_t(c)));
#else
  return (a * b) + c;
#endif
}

// A register of weights, each as wide as a level.
INLINED Ints loadWeights(const int8_t* from) {
  using Bytes [[gnu::vector_size(sizeof(Ints)), gnu::may_alias]] = int8_t;
  if constexpr (sizeof(Level) == 1) return Ints(*reinterpret_cast<const Bytes*>(from));
  using Half [[gnu::vector_size(sizeof(Ints) / 2), gnu::may_alias]] = int8_t;
  using Shorts [[gnu::vector_size(sizeof(Ints))]] = int16_t;
  return Ints(__builtin_convertvector(*reinterpret_cast<const Half*>(from), Shorts));
}

// Keeps the low bits of each lane. GCC would do the plain conversion a lane at a time.
INLINED Vector<Level> narrow(Ints lanes) {
#if defined(__AVX512VNNI__)
  return Vector<Level>(_mm512_maskz_cvtepi32_epi8(-1, __m512i(lanes)));
#elif defined(__AVX2__)
  const auto bytes = _mm256_shuffle_epi8(__m256i(lanes), _mm256_set1_epi32(0x0C080400));
  return Vector<Level>(_mm256_permutevar8x32_epi32(bytes, _mm256_set1_epi64x(4LL << 32))[0]);
#elif defined(__aarch64__)
  const auto bytes = vqtbl1q_u8(uint8x16_t(lanes), uint8x16_t(vdupq_n_u32(0x0C080400)));
  return Vector<Level>(Ints(bytes)[0]);
#else
  return __builtin_convertvector(lanes, Vector<Level>);
#endif
}

// Beside a constant, GCC would compare and then blend.
#if defined(__AVX512VNNI__)
INLINED Floats lesser(Floats a, Floats b) { return _mm512_maskz_min_ps(-1, b, a); }
INLINED Floats greater(Floats a, Floats b) { return _mm512_maskz_max_ps(-1, b, a); }
#elif defined(__AVX2__)
INLINED Floats lesser(Floats a, Floats b) { return _mm256_min_ps(b, a); }
INLINED Floats greater(Floats a, Floats b) { return _mm256_max_ps(b, a); }
#elif defined(__aarch64__)
INLINED Floats lesser(Floats a, Floats b) { return vminq_f32(a, b); }
INLINED Floats greater(Floats a, Floats b) { return vmaxq_f32(a, b); }
#endif

}  // namespace
}  // namespace polyseme::core
