#pragma once

#include <memory>

#include "encoders/encoder.h"
#include "ops/linear.h"

namespace polyseme {

// Another encoder, with its vectors projected to `rank` numbers.
class Projected final : public Encoder {
 public:
  Projected(std::unique_ptr<Encoder> inner, int64_t rank, Weights& weights, const Backend& backend)
      : inner_(std::move(inner)),
        rank_(rank),
        projection_(weights, "head.projection", inner_->width(), rank, backend) {}

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override {
    return projection_(inner_->forward(batch).to(at::kFloat)).to(at::kFloat);
  }
  [[nodiscard]] int64_t width() const override { return rank_; }
  [[nodiscard]] BatchLimits limits() const override { return inner_->limits(); }
  [[nodiscard]] bool gainsFromSplitting() const override { return inner_->gainsFromSplitting(); }

 private:
  std::unique_ptr<Encoder> inner_;
  int64_t rank_;
  Linear projection_;
};

}  // namespace polyseme
