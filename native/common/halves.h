#pragma once

#include <cstdint>
#include <functional>

namespace polyseme {

// A step in two independent halves, 0 and 1. It must not throw.
using Halves = std::function<void(int half)>;

// Does both halves of a step, perhaps one of them on another thread.
class Sharer {
 public:
  virtual void share(const Halves& step) = 0;

  // Null unless an idle thread is helping this one.
  static inline thread_local Sharer* current = nullptr;

 protected:
  ~Sharer() = default;
};

// Calls step(first, count) on all of [0, size), which is cut only at a multiple of `unit`.
void shareRange(int64_t size, int64_t unit, const auto& step) {
  const auto middle = (size / unit + 1) / 2 * unit;
  if (Sharer::current == nullptr || middle == 0 || middle == size) return step(0, size);
  const auto halves = [&](int half) { half == 0 ? step(0, middle) : step(middle, size - middle); };
  Sharer::current->share(std::cref(halves));  // a reference needs no allocation
}

}  // namespace polyseme
