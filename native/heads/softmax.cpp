#include "heads/softmax.h"

namespace polyseme {

SoftmaxHead::SoftmaxHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                         Backend backend)
    : config_(settings, encoder.width()),
      backend_(std::move(backend)),
      weight_(weights, "head.weight", config_.classes, encoder.width()),
      bias_(weights.take("head.bias", {config_.classes})) {}

at::Tensor SoftmaxHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  return scoreCandidates(unitParts(vectors, config_.parts), weight_, bias_, batch, backend_);
}

}  // namespace polyseme
