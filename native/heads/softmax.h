#pragma once

#include "ops/backend.h"
#include "runtime/batch.h"
#include "runtime/weights.h"

namespace polyseme {

struct SoftmaxHeadConfig {
  int64_t classes = 0;
  // The input is this many vectors side by side. Each is scaled to length 1, so that a class's
  // score is a sum of cosines, and a gloss's vector can serve as its weights.
  int64_t parts = 1;
};

// A vector and a bias for each class of every word; a target is scored on its own candidates only.
class SoftmaxHead {
 public:
  SoftmaxHead(const SoftmaxHeadConfig& config, int64_t width, Weights& weights, Backend backend);

  // [targets, width] to log-probabilities, [candidates].
  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const;
  [[nodiscard]] int64_t classCount() const { return bias_.size(0); }

 private:
  Backend backend_;
  int64_t parts_;
  at::Tensor weight_;
  at::Tensor bias_;
};

}  // namespace polyseme
