#pragma once

#include "common/batch.h"
#include "ops/backend.h"
#include "ops/table.h"

namespace polyseme {

// The classes that some candidates name, each once, in the order of their first appearance.
struct DistinctClasses {
  explicit DistinctClasses(const std::vector<int32_t>& candidates);

  std::vector<int32_t> classes;
  std::vector<int32_t> placeOfCandidate;  // in `classes`
};

// Scales each of the `parts` vectors that lie side by side in a row to length 1.
at::Tensor unitParts(const at::Tensor& vectors, int64_t parts = 1);

// Each candidate's log-probability among its target's, from the product of the target's vector and
// the class's, plus the class's bias if there is one. [targets, width] and [classes, width] to
// [candidates].
at::Tensor scoreCandidates(const at::Tensor& targetVectors, const Table& classVectors,
                           const at::Tensor& classBiases, const Batch& batch,
                           const Backend& backend);

}  // namespace polyseme
