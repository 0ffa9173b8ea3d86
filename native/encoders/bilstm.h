#pragma once

#include <vector>

#include "encoders/encoder.h"
#include "ops/bidirectional_lstm.h"

namespace polyseme {

struct BilstmConfig {
  int64_t vocabularySize = 0;
  int64_t width = 0;  // of a word's vector
  int64_t cells = 0;  // in each direction
  int64_t layers = 0;
};

// Bidirectional LSTM layers over a table of word vectors (Cao, Bai, Ma and Shinnou). A target's
// vector is the mean of its tokens' states in the top layer, forward then backward.
class Bilstm final : public Encoder {
 public:
  Bilstm(const BilstmConfig& config, Weights& weights, const Backend& backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override { return 2 * config_.cells; }
  [[nodiscard]] BatchLimits limits() const override;

 private:
  BilstmConfig config_;
  Backend backend_;
  at::Tensor vectors_;
  std::vector<BidirectionalLstm> layers_;
};

}  // namespace polyseme
