#pragma once

#include "heads/candidates.h"
#include "heads/head.h"

namespace polyseme {

// A vector and a bias for each class of every word; a target is scored on its own candidates only.
// Each part of the input is scaled to length 1, so that a class's score is a sum of cosines, and a
// gloss's vector can serve as its weights.
class SoftmaxHead final : public Head {
 public:
  SoftmaxHead(const Settings& settings, const Encoder& encoder, Weights& weights, Backend backend);

  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const override;
  [[nodiscard]] int64_t classCount() const override { return bias_.size(0); }
  [[nodiscard]] bool gainsFromSplitting() const override { return true; }

 private:
  ClassTableConfig config_;
  Backend backend_;
  Table weight_;
  at::Tensor bias_;
};

}  // namespace polyseme
