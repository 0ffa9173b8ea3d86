#include "heads/definitions.h"

#include "heads/candidates.h"
#include "runtime/require.h"

namespace polyseme {

DefinitionsHead::DefinitionsHead(const Settings& settings, const Encoder& encoder,
                                 Weights& /*weights*/, Backend backend)
    : encoder_(encoder),
      backend_(std::move(backend)),
      definitions_(settings.batch("definitions")),
      scale_(settings.number("scale")) {
  definitions_.validate(encoder.limits());
  require(definitions_.targetCount() == definitions_.sequenceCount(),
          "a definition must have one target");
}

at::Tensor DefinitionsHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  // Each class that the batch asks about is encoded once.
  const DistinctClasses distinct(batch.candidates);
  Batch needed;
  for (const auto sense : distinct.classes) needed.append(definitions_, sense);
  const Table classVectors(unitParts(encoder_.forward(needed)).mul(scale_));

  auto renumbered = batch;
  renumbered.candidates = distinct.placeOfCandidate;
  return scoreCandidates(unitParts(vectors), classVectors, {}, renumbered, backend_);
}

}  // namespace polyseme
