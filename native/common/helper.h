#pragma once

#include <atomic>
#include <thread>

#include "common/halves.h"

namespace polyseme {

// Where one thread offers the second half of each step, and an idle one takes it. A step lasts
// microseconds, so both spin. An offer that nobody takes costs next to nothing.
class Helper final : public Sharer {
 public:
  void share(const Halves& step) override {
    step_ = &step;
    state_ = kOffered;
    step(0);
    if (claim()) return finish();
    while (state_ != kEmpty) std::this_thread::yield();
  }

  // Does the half that is on offer, if there is one.
  void help() {
    if (state_ == kOffered && claim()) return finish();
    std::this_thread::yield();
  }

 private:
  enum State : uint8_t { kEmpty, kOffered, kClaimed };

  bool claim() {
    auto expected = kOffered;
    return state_.compare_exchange_strong(expected, kClaimed);
  }

  void finish() {
    (*step_)(1);
    state_ = kEmpty;
  }

  const Halves* step_ = nullptr;
  std::atomic<State> state_ = kEmpty;
};

}  // namespace polyseme
