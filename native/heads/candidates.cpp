#include "heads/candidates.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linalg_vector_norm.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "common/row_groups.h"

namespace polyseme {
namespace {

// Each candidate's product of its target's vector and its class's. A word may have 70 candidates,
// so a CPU that needs no gradient gathers their rows a slice at a time, which stays in its cache.
at::Tensor products(const at::Tensor& targetVectors, const at::Tensor& targets,
                    const Table& classVectors, const at::Tensor& classes) {
  const auto count = classes.size(0);
  const auto step = classes.is_cpu() && !c10::GradMode::is_enabled() ? 512 : count;
  std::vector<at::Tensor> slices;
  for (int64_t first = 0; first < count; first += step) {
    const auto left = targetVectors.index_select(0, targets.slice(0, first, first + step));
    slices.push_back(left.mul(classVectors.rows(classes.slice(0, first, first + step))).sum(1));
  }
  return slices.size() == 1 ? slices.front() : at::cat(slices);
}

}  // namespace

DistinctClasses::DistinctClasses(const std::vector<int32_t>& candidates) {
  std::unordered_map<int32_t, int32_t> places;
  for (const auto candidate : candidates) {
    const auto [entry, isNew] = places.try_emplace(candidate, static_cast<int32_t>(classes.size()));
    if (isNew) classes.push_back(candidate);
    placeOfCandidate.push_back(entry->second);
  }
}

at::Tensor unitParts(const at::Tensor& vectors, int64_t parts) {
  const auto split = vectors.to(at::kFloat).unflatten(1, {parts, -1});
  const auto lengths = at::linalg_vector_norm(split, 2, {2}, /*keepdim=*/true);
  return split.div(lengths.clamp_min(1e-12)).flatten(1);
}

at::Tensor scoreCandidates(const at::Tensor& targetVectors, const Table& classVectors,
                           const at::Tensor& classBiases, const Batch& batch,
                           const Backend& backend) {
  const auto classes = backend.upload(batch.candidates);
  const auto targets = backend.upload(owners(batch.candidateOffsets));
  auto scores = products(targetVectors, targets, classVectors, classes);
  if (classBiases.defined()) scores = scores.add(classBiases.index_select(0, classes));

  // Words differ in their number of candidates, so the softmax runs on a table with empty cells.
  const auto columns = places(batch.candidateOffsets);
  // A table under one SIMD register wide is summed in another order, which would tie a result to
  // its batch.
  const auto columnCount = std::max<int64_t>(16, std::ranges::max(columns) + 1);
  const auto cells = targets.to(at::kLong).mul(columnCount).add(backend.upload(columns));
  const auto empty = at::full({targetVectors.size(0) * columnCount},
                              -std::numeric_limits<float>::infinity(), scores.options());
  const auto table = empty.index_copy(0, cells, scores).view({-1, columnCount});
  return table.log_softmax(1).flatten().index_select(0, cells);
}

}  // namespace polyseme
