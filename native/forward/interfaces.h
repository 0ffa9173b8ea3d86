#pragma once

#include "common/batch.h"

// The forward pass, written once for two sets of operations: LibTorch's (ops/torch_ops.h), which
// also train, and the int8 core's (core/ops.h).
namespace polyseme::forward {

// Turns each target of a batch into a vector. An encoder is constructed from (const Settings&,
// Weights&, const Backend&). Threads share it, so it keeps no state of a call.
template <typename Tensor>
class Encoder {
 public:
  virtual ~Encoder() = default;

  [[nodiscard]] virtual Tensor forward(const Batch& batch) const = 0;  // [targets, width]
  [[nodiscard]] virtual int64_t width() const = 0;
  [[nodiscard]] virtual BatchLimits limits() const = 0;
  // Whether a CPU should cut a training step into parts that run side by side. The parts' gradients
  // must add up to the whole step's.
  [[nodiscard]] virtual bool gainsFromSplitting() const = 0;
};

// Scores each target's candidates. A head is constructed from (const Settings&, const Encoder&,
// Weights&, const Backend&). The encoder outlives it.
template <typename Tensor>
class Head {
 public:
  virtual ~Head() = default;

  // [targets, width] to log-probabilities, [candidates].
  [[nodiscard]] virtual Tensor forward(const Tensor& vectors, const Batch& batch) const = 0;
  [[nodiscard]] virtual int64_t classCount() const = 0;
  // As an encoder's. A step is split only if both agree.
  [[nodiscard]] virtual bool gainsFromSplitting() const = 0;
};

}  // namespace polyseme::forward
