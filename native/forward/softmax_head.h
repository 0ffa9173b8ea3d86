#pragma once

#include "common/errors.h"
#include "common/settings.h"
#include "forward/interfaces.h"

namespace polyseme::forward {

// The settings of a head that has a row of weights for each class.
struct ClassTableConfig {
  ClassTableConfig(const Settings& settings, int64_t width)
      : classes(settings.count("classes")), parts(settings.count("parts")) {
    require(classes > 0, "a head needs a class");
    require(parts > 0 && width % parts == 0, "parts must divide the encoder's width");
  }

  int64_t classes;
  int64_t parts;  // the input is this many vectors side by side
};

// A vector and a bias for each class of every word; a target is scored on its own candidates only.
// Each part of the input is scaled to length 1, so that a class's score is a sum of cosines, and a
// gloss's vector can serve as its weights.
template <typename Ops, typename Tensor = Ops::Tensor>
class SoftmaxHead final : public Head<Tensor> {
 public:
  SoftmaxHead(const Settings& settings, const Encoder<Tensor>& encoder, Ops::Weights& weights,
              const Ops::Backend& backend)
      : config_(settings, encoder.width()),
        backend_(backend),
        weight_(weights, "head.weight", config_.classes, encoder.width()),
        bias_(weights.take("head.bias", {config_.classes})) {}

  [[nodiscard]] Tensor forward(const Tensor& vectors, const Batch& batch) const override {
    const auto directions = Ops::unitParts(vectors, config_.parts);
    return Ops::scoreCandidates(directions, weight_, bias_, batch, backend_);
  }
  [[nodiscard]] int64_t classCount() const override { return config_.classes; }
  [[nodiscard]] bool gainsFromSplitting() const override { return true; }

 private:
  ClassTableConfig config_;
  Ops::Backend backend_;
  Ops::Table weight_;
  Ops::Vector bias_;
};

}  // namespace polyseme::forward
