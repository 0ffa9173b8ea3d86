#pragma once

#include "heads/head.h"
#include "ops/backend.h"
#include "ops/table.h"

namespace polyseme {

// A vector and a bias for each class of every word; a target is scored on its own candidates only.
// Each part of the input is scaled to length 1, so that a class's score is a sum of cosines, and a
// gloss's vector can serve as its weights.
class SoftmaxHead final : public Head {
 public:
  SoftmaxHead(const HeadConfig& config, int64_t width, Weights& weights, Backend backend);

  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const override;
  [[nodiscard]] int64_t classCount() const override { return bias_.size(0); }

 private:
  Backend backend_;
  int64_t parts_;
  Table weight_;
  at::Tensor bias_;
};

}  // namespace polyseme
