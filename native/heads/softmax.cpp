#include "heads/softmax.h"

#include "heads/candidates.h"

namespace polyseme {

SoftmaxHead::SoftmaxHead(const HeadConfig& config, int64_t width, Weights& weights, Backend backend)
    : backend_(std::move(backend)),
      parts_(config.parts),
      weight_(weights, "head.weight", config.classes, width),
      bias_(weights.take("head.bias", {config.classes})) {}

at::Tensor SoftmaxHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  return scoreCandidates(unitParts(vectors, parts_), weight_, bias_, batch, backend_);
}

}  // namespace polyseme
