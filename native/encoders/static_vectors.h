#pragma once

#include "encoders/encoder.h"
#include "ops/backend.h"
#include "runtime/weights.h"

namespace polyseme {

struct StaticVectorsConfig {
  int64_t vocabularySize = 0;
  int64_t width = 0;
};

// Looks each token up in a table. With one row an example, the table is a cache of another
// encoder's output, and a head trains on it in seconds.
class StaticVectors final : public Encoder {
 public:
  StaticVectors(const StaticVectorsConfig& config, Weights& weights, Backend backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override { return table_.size(1); }
  [[nodiscard]] BatchLimits limits() const override;

 private:
  Backend backend_;
  at::Tensor table_;
};

}  // namespace polyseme
