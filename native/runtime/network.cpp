#include "runtime/network.h"

#include <c10/core/InferenceMode.h>

#include <cmath>

#include "heads/language_model.h"
#include "heads/softmax.h"
#include "runtime/require.h"

namespace polyseme {
namespace {

struct MakeEncoder {
  Weights& weights;
  const Backend& backend;

  std::unique_ptr<Encoder> operator()(const TransformerConfig& config) const {
    return std::make_unique<Transformer>(config, weights, backend);
  }
  std::unique_ptr<Encoder> operator()(const StaticVectorsConfig& config) const {
    return std::make_unique<StaticVectors>(config, weights, backend);
  }
  std::unique_ptr<Encoder> operator()(const ElmoConfig& config) const {
    return std::make_unique<Elmo>(config, weights, backend);
  }
  std::unique_ptr<Encoder> operator()(const BilstmConfig& config) const {
    return std::make_unique<Bilstm>(config, weights, backend);
  }
};

std::unique_ptr<Head> makeHead(const HeadConfig& config, int64_t width, Weights& weights,
                               const Backend& backend) {
  require(config.classes > 0, "a head needs a class");
  require(config.parts > 0 && width % config.parts == 0, "parts must divide the encoder's width");
  if (config.kind == "softmax")
    return std::make_unique<SoftmaxHead>(config, width, weights, backend);
  if (config.kind == "language-model")
    return std::make_unique<LanguageModelHead>(config, width, weights, backend);
  throw std::invalid_argument("a head's kind is unknown: " + config.kind);
}

}  // namespace

Network::Network(const NetworkSpec& spec, Weights& weights, const Backend& backend)
    : backend_(backend),
      encoder_(std::visit(MakeEncoder{.weights = weights, .backend = backend}, spec.encoder)),
      width_(spec.rank > 0 ? spec.rank : encoder_->width()) {
  if (spec.rank > 0)
    projection_.emplace(weights, "head.projection", encoder_->width(), width_, backend);
  if (spec.head) head_ = makeHead(*spec.head, width_, weights, backend);
}

at::Tensor Network::forward(const Batch& batch) const {
  auto vectors = encoder_->forward(batch);
  if (projection_) vectors = (*projection_)(vectors.to(at::kFloat)).to(at::kFloat);
  return head_ ? head_->forward(vectors, batch) : vectors;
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
