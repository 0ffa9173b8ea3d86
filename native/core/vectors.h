#pragma once

#include <utility>

#include "core/instructions.h"

// Operations on whole registers, for any number of lanes. Like all of kernels/ they are private
// to one instruction set, and call nothing in the standard library: the linker would keep one copy
// of such a function, perhaps with instructions that this CPU lacks.
namespace polyseme::core {
namespace {

#define UNROLLED _Pragma("GCC unroll 16")

template <typename T = Floats>
INLINED T load(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
INLINED void store(void* to, T value) {
  __builtin_memcpy(to, &value, sizeof(T));
}

template <typename T>
INLINED Vector<T> splat(T value) {
  return value - Vector<T>{};
}

template <typename T>
INLINED T lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
INLINED T greater(T a, T b) {
  return a < b ? b : a;
}

constexpr std::make_integer_sequence<int, kLanes> kEachLane;

// Combines all the lanes, and gives the result in each.
template <int kDistance = kLanes / 2, int... kLane>
INLINED Floats across(Floats x, auto combine, std::integer_sequence<int, kLane...> lanes) {
  x = combine(x, __builtin_shufflevector(x, x, (kLane ^ kDistance)...));
  if constexpr (kDistance > 1) return across<kDistance / 2>(x, combine, lanes);
  return x;
}

INLINED Floats sumOf(Floats x) {
  return across(x, [](Floats a, Floats b) { return a + b; }, kEachLane);
}

INLINED Floats highestOf(Floats x) {
  return across(x, [](Floats a, Floats b) { return greater(a, b); }, kEachLane);
}

template <int kFirst, int... kLane>
INLINED Floats interleave(Floats a, Floats b, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(a, b, (kFirst + (kLane / 2) + (kLane % 2 * kLanes))...);
}

INLINED void transpose(Floats (&rows)[kLanes]) {
  UNROLLED for (int round = 0; round < __builtin_ctz(kLanes); ++round) {
    Floats mixed[kLanes];
    UNROLLED for (int i = 0; i < kLanes / 2; ++i) {
      mixed[2 * i] = interleave<0>(rows[i], rows[i + (kLanes / 2)], kEachLane);
      mixed[(2 * i) + 1] = interleave<kLanes / 2>(rows[i], rows[i + (kLanes / 2)], kEachLane);
    }
    UNROLLED for (int i = 0; i < kLanes; ++i) rows[i] = mixed[i];
  }
}

// From the highest power down.
template <typename... Terms>
INLINED Floats polynomial(Floats x, float first, Terms... terms) {
  auto sum = splat(first);
  ((sum = multiplyAdd(sum, x, splat(terms))), ...);
  return sum;
}

// Adding this rounds a small number to a whole one, which then lies in the sum's lowest bits.
constexpr float kRounder = 0x1.8p23F;

// 2^x for x <= 0, within one part in 10,000.
INLINED Floats powerOfTwo(Floats x) {
  x = greater(x, splat(-60.0F));  // keeps later products clear of denormal numbers, which are slow
  const auto rounded = x + kRounder;
  const auto rest =
      polynomial(x - (rounded - kRounder), 0.0551716F, 0.2426111F, 0.6932610F, 0.9999281F);
  return Floats(Vector<uint32_t>(rest) + (Vector<uint32_t>(rounded) << 23));
}

// x * Phi(x), with Phi - 1/2 as an odd polynomial fitted on [-4, 4]. The error, under 2e-4, is far
// below int8's own.
INLINED Floats geluOf(Floats x) {
  const auto near = lesser(greater(x, splat(-4.0F)), splat(4.0F));
  const auto series = polynomial(near * near, -1.274693720e-09F, 1.027705439e-07F,
                                 -3.626595318e-06F, 7.452119530e-05F, -1.004524599e-03F,
                                 9.499407596e-03F, -6.587982281e-02F, 3.986707094e-01F);
  return x * multiplyAdd(near, series, splat(0.5F));
}

// Covers `count` rows with calls of tile<rows>(first), whose size is known to the compiler.
template <int kMostRows>
INLINED void forTiles(int64_t count, auto tile, int64_t first = 0) {
  for (; first + kMostRows <= count; first += kMostRows) tile.template operator()<kMostRows>(first);
  if constexpr (kMostRows > 1) {
    if (first < count) forTiles<kMostRows - 1>(count, tile, first);
  }
}

}  // namespace
}  // namespace polyseme::core
