#pragma once

#include <ATen/core/Tensor.h>

#include "ops/backend.h"
#include "runtime/batch.h"
#include "runtime/settings.h"
#include "runtime/weights.h"

namespace polyseme {

// Turns each target of a batch into a vector. An encoder is constructed from (const Settings&,
// Weights&, const Backend&), and has a line in runtime/registry.cpp. Threads share it, so it keeps
// no state of a call.
class Encoder {
 public:
  virtual ~Encoder() = default;

  [[nodiscard]] virtual at::Tensor forward(const Batch& batch) const = 0;  // [targets, width]
  [[nodiscard]] virtual int64_t width() const = 0;
  [[nodiscard]] virtual BatchLimits limits() const = 0;
  // Whether a CPU should cut a training step into parts that run side by side. The parts' gradients
  // must add up to the whole step's.
  [[nodiscard]] virtual bool gainsFromSplitting() const = 0;
};

}  // namespace polyseme
