#include "runtime/definitions.h"

#include <unordered_map>

#include "heads/candidates.h"
#include "runtime/require.h"

namespace polyseme {

// What a cosine of 1 scores. SENSE_VECTOR_LENGTH in TypeScript is the same.
constexpr double kScale = 20;

Definitions::Definitions(Batch sequences, const Network& network)
    : sequences_(std::move(sequences)) {
  require(network.limits().classCount == 0, "definitions take the place of a head");
  sequences_.validate(network.limits());
  require(sequences_.targetCount() == sequences_.sequenceCount(),
          "a definition must have one target");
}

at::Tensor Definitions::score(const Network& network, Batch contexts,
                              const Backend& backend) const {
  // Each class that the batch asks about is encoded once.
  Batch needed;
  std::unordered_map<int32_t, int32_t> rows;
  for (auto& candidate : contexts.candidates) {
    const auto [entry, isNew] = rows.try_emplace(candidate, static_cast<int32_t>(rows.size()));
    if (isNew) needed.append(sequences_, candidate);
    candidate = entry->second;
  }
  return scoreCandidates(unitParts(network.forward(contexts)),
                         Table(unitParts(network.forward(needed)).mul(kScale)), {}, contexts,
                         backend);
}

}  // namespace polyseme
