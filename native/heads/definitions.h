#pragma once

#include <optional>

#include "encoders/encoder.h"
#include "ops/table.h"

namespace polyseme {

// The head of a bi-encoder. A class's vector is its definition's, made by the encoder that reads
// the contexts, so that the gradient reaches both sides.
//
// Further classes may have a row of another model's head instead, which a learned matrix brings
// into the encoder's space. They cost no pass through the encoder.
class DefinitionsHead final : public Head {
 public:
  DefinitionsHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                  Backend backend);

  [[nodiscard]] at::Tensor forward(const at::Tensor& vectors, const Batch& batch) const override;
  [[nodiscard]] int64_t classCount() const override {
    return definitionCount() + (borrowed_ ? borrowed_->biases.size(0) : 0);
  }
  // Each part would encode the same definitions again.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  struct BorrowedRows {
    Table rows;
    at::Tensor biases;
    at::Tensor toEncoder;  // [the rows' width, the encoder's]
  };

  [[nodiscard]] int64_t definitionCount() const {
    return static_cast<int64_t>(definitions_.sequenceCount());
  }
  [[nodiscard]] at::Tensor encode(const std::vector<int32_t>& classes) const;

  const Encoder& encoder_;
  Backend backend_;
  Batch definitions_;  // a sequence for each class, whose targets' directions are averaged
  double scale_;       // what a cosine of 1 scores
  std::optional<BorrowedRows> borrowed_;
};

}  // namespace polyseme
