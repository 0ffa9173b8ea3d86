#pragma once

#include "encoders/encoder.h"

namespace polyseme {

// Scores each target's candidates. A head is constructed from (const Settings&, const Encoder&,
// Weights&, const Backend&), and has a line in runtime/registry.cpp. The encoder outlives it.
class Head {
 public:
  virtual ~Head() = default;

  // [targets, width] to log-probabilities, [candidates].
  [[nodiscard]] virtual at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const = 0;
  [[nodiscard]] virtual int64_t classCount() const = 0;
  // As an encoder's. A step is split only if both agree.
  [[nodiscard]] virtual bool gainsFromSplitting() const = 0;
};

}  // namespace polyseme
