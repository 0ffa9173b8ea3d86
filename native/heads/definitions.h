#pragma once

#include "heads/head.h"

namespace polyseme {

// The head of a bi-encoder. Each class's vector is its definition's, made by the encoder that reads
// the contexts, so that the gradient reaches both sides. It has no weights of its own.
class DefinitionsHead final : public Head {
 public:
  DefinitionsHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                  Backend backend);

  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const override;
  [[nodiscard]] int64_t classCount() const override {
    return static_cast<int64_t>(definitions_.sequenceCount());
  }
  // Each part would encode the same definitions again.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  const Encoder& encoder_;
  Backend backend_;
  Batch definitions_;  // one sequence, with one target, for each class
  double scale_;       // what a cosine of 1 scores
};

}  // namespace polyseme
