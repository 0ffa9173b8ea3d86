#pragma once

#include <numeric>

#include "common/row_groups.h"
#include "common/settings.h"
#include "forward/interfaces.h"

namespace polyseme::forward {

// Looks each token up in a table. With one row an example, the table is a cache of another
// encoder's output, and a head trains on it in seconds.
template <typename Ops, typename Tensor = Ops::Tensor>
class StaticVectors final : public Encoder<Tensor> {
 public:
  StaticVectors(const Settings& settings, Ops::Weights& weights, const Ops::Backend& backend)
      : backend_(backend),
        vocabularySize_(settings.count("vocabularySize")),
        width_(settings.count("width")),
        table_(weights, "vectors", vocabularySize_, width_) {}

  [[nodiscard]] Tensor forward(const Batch& batch) const override {
    auto targets = targetRows(batch);
    auto ids = targets.rows;
    for (auto& id : ids) id = batch.tokens[id];
    std::iota(targets.rows.begin(), targets.rows.end(), 0);
    return backend_.dropout(backend_.means(Ops::lookUp(table_, ids, backend_), targets));
  }
  [[nodiscard]] int64_t width() const override { return width_; }
  [[nodiscard]] BatchLimits limits() const override {
    return {.vocabularySize = vocabularySize_, .maxSequenceTokens = INT32_MAX};
  }
  // A step is too little work to share out.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  Ops::Backend backend_;
  int64_t vocabularySize_, width_;
  Ops::Table table_;
};

}  // namespace polyseme::forward
