#include "heads/definitions.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

#include "common/row_groups.h"
#include "heads/candidates.h"

namespace polyseme {

DefinitionsHead::DefinitionsHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                                 Backend backend)
    : encoder_(encoder),
      backend_(std::move(backend)),
      definitions_(settings.batch("definitions")),
      scale_(settings.number("scale")) {
  definitions_.validate(encoder.limits());
  if (!settings.has("borrowedRows")) return;
  const auto rows = settings.count("borrowedRows", INT32_MAX - definitionCount());
  const auto width = settings.count("borrowedWidth");
  borrowed_ = {.rows = Table(weights, "head.weight", rows, width),
               .biases = weights.take("head.bias", {rows}),
               .toEncoder = weights.take("head.toEncoder", {width, encoder.width()})};
}

at::Tensor DefinitionsHead::forward(const at::Tensor& vectors, const Batch& batch) const {
  // Each class that the batch asks about gets its vector once.
  auto classes = DistinctClasses(batch.candidates).classes;
  std::ranges::sort(classes);
  auto renumbered = batch;
  for (auto& candidate : renumbered.candidates) {
    candidate =
        static_cast<int32_t>(std::ranges::lower_bound(classes, candidate) - classes.begin());
  }
  const auto firstBorrowed = std::ranges::lower_bound(classes, definitionCount());
  const std::vector defined(classes.begin(), firstBorrowed);
  std::vector rows(firstBorrowed, classes.end());
  for (auto& row : rows) row -= static_cast<int32_t>(definitionCount());

  auto classVectors = encode(defined);
  at::Tensor biases;
  if (borrowed_) {
    const auto ids = backend_.upload(rows);
    biases = at::cat({at::zeros({classVectors.size(0)}, classVectors.options()),
                      borrowed_->biases.index_select(0, ids)});
    classVectors = at::cat({classVectors, borrowed_->rows.rows(ids).mm(borrowed_->toEncoder)});
  }
  return scoreCandidates(unitParts(vectors), Table(classVectors), biases, renumbered, backend_);
}

at::Tensor DefinitionsHead::encode(const std::vector<int32_t>& classes) const {
  if (classes.empty()) return at::zeros({0, encoder_.width()}, backend_.device());
  Batch needed;
  RowGroups targets;
  for (const auto sense : classes) {
    const auto first = static_cast<int32_t>(needed.targetCount());
    needed.append(definitions_, sense);
    targets.add(first, static_cast<int32_t>(needed.targetCount()));
  }
  return unitParts(backend_.means(unitParts(encoder_.forward(needed)), targets)).mul(scale_);
}

}  // namespace polyseme
