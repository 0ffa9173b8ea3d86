#include "runtime/registry.h"

#include "encoders/bilstm.h"
#include "encoders/elmo.h"
#include "encoders/static_vectors.h"
#include "encoders/transformer.h"
#include "heads/definitions.h"
#include "heads/language_model.h"
#include "heads/softmax.h"

namespace polyseme {

std::unique_ptr<Encoder> makeEncoder(const Settings& settings, Weights& weights,
                                     const Backend& backend) {
  const auto kind = settings.string("kind");
  if (kind == "transformer") return std::make_unique<Transformer>(settings, weights, backend);
  if (kind == "bilstm") return std::make_unique<Bilstm>(settings, weights, backend);
  if (kind == "elmo") return std::make_unique<Elmo>(settings, weights, backend);
  if (kind == "static") return std::make_unique<StaticVectors>(settings, weights, backend);
  throw std::invalid_argument("an encoder's kind is unknown: " + kind);
}

std::unique_ptr<Head> makeHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                               const Backend& backend) {
  const auto kind = settings.has("kind") ? settings.string("kind") : "softmax";
  if (kind == "softmax") return std::make_unique<SoftmaxHead>(settings, encoder, weights, backend);
  if (kind == "definitions")
    return std::make_unique<DefinitionsHead>(settings, encoder, weights, backend);
  if (kind == "language-model")
    return std::make_unique<LanguageModelHead>(settings, encoder, weights, backend);
  throw std::invalid_argument("a head's kind is unknown: " + kind);
}

}  // namespace polyseme
