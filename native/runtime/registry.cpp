// The encoders and heads that only LibTorch computes, by the setting `kind`.
#include "encoders/bilstm.h"
#include "encoders/elmo.h"
#include "heads/definitions.h"
#include "heads/language_model.h"
#include "ops/torch_ops.h"

namespace polyseme {

std::unique_ptr<Encoder> TorchOps::makeOtherEncoder(const Settings& settings, Weights& weights,
                                                    const Backend& backend) {
  const auto kind = settings.string("kind");
  if (kind == "bilstm") return std::make_unique<Bilstm>(settings, weights, backend);
  if (kind == "elmo") return std::make_unique<Elmo>(settings, weights, backend);
  throw std::invalid_argument("an encoder's kind is unknown: " + kind);
}

std::unique_ptr<Head> TorchOps::makeOtherHead(const Settings& settings, const Encoder& encoder,
                                              Weights& weights, const Backend& backend) {
  const auto kind = settings.string("kind");
  if (kind == "definitions")
    return std::make_unique<DefinitionsHead>(settings, encoder, weights, backend);
  if (kind == "language-model")
    return std::make_unique<LanguageModelHead>(settings, encoder, weights, backend);
  throw std::invalid_argument("a head's kind is unknown: " + kind);
}

}  // namespace polyseme
