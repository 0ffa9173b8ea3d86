#include "runtime/network.h"

#include <c10/core/InferenceMode.h>

#include <cmath>

#include "encoders/projected.h"
#include "runtime/registry.h"

namespace polyseme {

Network::Network(const NetworkSpec& spec, Weights& weights, const Backend& backend)
    : backend_(backend), encoder_(makeEncoder(spec.encoder, weights, backend)) {
  if (spec.rank > 0) {
    encoder_ = std::make_unique<Projected>(std::move(encoder_), spec.rank, weights, backend);
  }
  if (spec.head) head_ = makeHead(*spec.head, *encoder_, weights, backend);
}

at::Tensor Network::forward(const Batch& batch) const {
  const auto vectors = encode(batch);
  return head_ ? score(vectors, batch) : vectors;
}

void Network::infer(const Batch& batch, const ValueSink& deliver) const {
  const c10::InferenceMode noGradients;
  at::Tensor values;
  try {
    values = toPinnedHost(forward(batch));
  } catch (const c10::OutOfMemoryError& error) {
    throw OutOfMemory(error.what_without_backtrace());
  }
  if (!std::isfinite(values.sum().item<float>())) {
    throw DamagedWeights("The network's output is not finite: its weights are damaged.");
  }
  deliver({values.const_data_ptr<float>(), static_cast<size_t>(values.numel())});
}

BatchLimits Network::limits() const {
  auto limits = encoder_->limits();
  limits.classCount = head_ ? head_->classCount() : 0;
  return limits;
}

}  // namespace polyseme
