#pragma once

#include <ATen/core/Tensor.h>

#include "runtime/batch.h"

namespace polyseme {

// Turns each target of a batch into a vector.
class Encoder {
 public:
  virtual ~Encoder() = default;

  [[nodiscard]] virtual at::Tensor forward(const Batch& batch) const = 0;  // [targets, width]
  [[nodiscard]] virtual int64_t width() const = 0;
  [[nodiscard]] virtual BatchLimits limits() const = 0;
};

}  // namespace polyseme
