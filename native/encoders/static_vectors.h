#pragma once

#include "encoders/encoder.h"

namespace polyseme {

// Looks each token up in a table. With one row an example, the table is a cache of another
// encoder's output, and a head trains on it in seconds.
class StaticVectors final : public Encoder {
 public:
  StaticVectors(const Settings& settings, Weights& weights, Backend backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override { return table_.size(1); }
  [[nodiscard]] BatchLimits limits() const override;
  // A step is too little work to share out.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  Backend backend_;
  at::Tensor table_;
};

}  // namespace polyseme
