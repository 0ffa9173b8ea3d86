#pragma once

#include <ATen/core/Tensor.h>

#include <string>

#include "runtime/batch.h"

namespace polyseme {

struct HeadConfig {
  std::string kind;
  int64_t classes = 0;
  int64_t parts = 1;  // the input is this many vectors side by side
};

// Scores each target's candidates.
class Head {
 public:
  virtual ~Head() = default;

  // [targets, width] to log-probabilities, [candidates].
  [[nodiscard]] virtual at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const = 0;
  [[nodiscard]] virtual int64_t classCount() const = 0;
};

}  // namespace polyseme
