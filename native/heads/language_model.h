#pragma once

#include "encoders/encoder.h"
#include "forward/softmax_head.h"
#include "heads/candidates.h"

namespace polyseme {

// A sampled softmax for pretraining. A target's one candidate is its word, and the batch's other
// words are the negatives, so examples store none and scoring is one product. The biases absorb how
// often each word is sampled. Each part of the input predicts alone; their results are averaged.
class LanguageModelHead final : public Head {
 public:
  LanguageModelHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                    Backend backend);

  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const override;
  [[nodiscard]] int64_t classCount() const override { return bias_.size(0); }
  // The softmax is over the whole step's words.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  forward::ClassTableConfig config_;
  Backend backend_;
  at::Tensor weight_;
  at::Tensor bias_;
};

}  // namespace polyseme
