#pragma once

#include <memory>

#include "forward/interfaces.h"

namespace polyseme::forward {

// Another encoder, with its vectors projected to `rank` numbers.
template <typename Ops, typename Tensor = Ops::Tensor>
class Projected final : public Encoder<Tensor> {
 public:
  Projected(std::unique_ptr<Encoder<Tensor>> inner, int64_t rank, Ops::Weights& weights,
            const Ops::Backend& backend)
      : inner_(std::move(inner)),
        rank_(rank),
        projection_(weights, "head.projection", inner_->width(), rank, backend) {}

  [[nodiscard]] Tensor forward(const Batch& batch) const override {
    return Ops::toFloats(projection_(Ops::toFloats(inner_->forward(batch))));
  }
  [[nodiscard]] int64_t width() const override { return rank_; }
  [[nodiscard]] BatchLimits limits() const override { return inner_->limits(); }
  [[nodiscard]] bool gainsFromSplitting() const override { return inner_->gainsFromSplitting(); }

 private:
  std::unique_ptr<Encoder<Tensor>> inner_;
  int64_t rank_;
  Ops::Linear projection_;
};

}  // namespace polyseme::forward
