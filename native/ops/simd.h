#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

// Compiles a function once for each x86 vector width; the loader picks one for the CPU at hand.
// Other platforms have a single baseline, and plain loops are vectorised for that.
#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define VECTORISED
#endif

// Helpers must be inlined to take on their caller's vector width.
#define INLINED [[gnu::always_inline]] inline

namespace polyseme {

// By value: std::min and std::max return references, which keeps loops from being vectorised.
INLINED float lesser(float a, float b) { return a < b ? a : b; }
INLINED float greater(float a, float b) { return a > b ? a : b; }

// e^x for x <= 0, to fp32 accuracy, in a form that compilers vectorise.
INLINED float expOfNegative(float x) {
  x = greater(x, -87.0F);
  const auto power = static_cast<int32_t>((x * 1.44269504F) - 0.5F);  // x / ln 2, rounded
  const float r = x - (static_cast<float>(power) * 0.693147181F);
  // Written out: a loop here would keep a caller's longer loop from being vectorised.
  const float tail = (((((r * (1.0F / 720)) + (1.0F / 120)) * r) + (1.0F / 24)) * r) + (1.0F / 6);
  const float series = (((((tail * r) + 0.5F) * r) + 1) * r) + 1;
  return series * std::bit_cast<float>((power + 127) << 23);
}

}  // namespace polyseme
