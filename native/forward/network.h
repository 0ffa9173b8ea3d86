#pragma once

#include <cmath>
#include <memory>
#include <span>

#include "common/spec.h"
#include "forward/projected.h"
#include "forward/softmax_head.h"
#include "forward/static_vectors.h"
#include "forward/transformer.h"

namespace polyseme::forward {

// An encoder and, usually, a head. It holds no state of a call, so threads may share it.
template <typename Ops, typename Tensor = Ops::Tensor>
class Network {
 public:
  Network(const NetworkSpec& spec, Ops::Weights& weights, const Ops::Backend& backend) {
    const auto& settings = spec.encoder;
    const auto kind = settings.string("kind");
    if (kind == "transformer") {
      encoder_ = std::make_unique<Transformer<Ops>>(settings, weights, backend);
    } else if (kind == "static") {
      encoder_ = std::make_unique<StaticVectors<Ops>>(settings, weights, backend);
    } else {
      encoder_ = Ops::makeOtherEncoder(settings, weights, backend);
    }
    require(encoder_->width() > 0, "an encoder's width must be 1 or more");
    if (spec.rank > 0) {
      encoder_ = std::make_unique<Projected<Ops>>(std::move(encoder_), spec.rank, weights, backend);
    }
    if (!spec.head) return;
    if (!spec.head->has("kind") || spec.head->string("kind") == "softmax") {
      head_ = std::make_unique<SoftmaxHead<Ops>>(*spec.head, *encoder_, weights, backend);
    } else {
      head_ = Ops::makeOtherHead(*spec.head, *encoder_, weights, backend);
    }
  }

  // With a head, each candidate's log-probability; without, each target's vector.
  [[nodiscard]] Tensor forward(const Batch& batch) const {
    const auto vectors = encode(batch);
    return head_ ? score(vectors, batch) : vectors;
  }
  // Its two halves.
  [[nodiscard]] Tensor encode(const Batch& batch) const { return encoder_->forward(batch); }
  [[nodiscard]] Tensor score(const Tensor& vectors, const Batch& batch) const {
    return head_->forward(vectors, batch);
  }

  // Hands over the values of a pass, whole or in pieces.
  void infer(const Batch& batch, const ValueSink& deliver) const {
    Ops::infer([&] { return forward(batch); },
               [&](std::span<const float> values) {
                 int damaged = 0;
                 for (const auto value : values) damaged |= !std::isfinite(value);
                 if (damaged) {
                   reportDamage("The network's output is not finite: its weights are damaged.");
                 }
                 deliver(values);
               });
  }

  [[nodiscard]] BatchLimits limits() const {
    auto limits = encoder_->limits();
    limits.classCount = head_ ? head_->classCount() : 0;
    return limits;
  }
  [[nodiscard]] int64_t width() const { return encoder_->width(); }
  // The numbers that a target yields; 0 with a head, where each candidate yields one.
  [[nodiscard]] int64_t valuesPerTarget() const { return head_ ? 0 : encoder_->width(); }
  [[nodiscard]] bool gainsFromSplitting() const {
    return encoder_->gainsFromSplitting() && head_ && head_->gainsFromSplitting();
  }

 private:
  std::unique_ptr<Encoder<Tensor>> encoder_;
  std::unique_ptr<Head<Tensor>> head_;  // may refer to the encoder
};

}  // namespace polyseme::forward
