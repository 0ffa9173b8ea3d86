#pragma once

#include <vector>

#include "encoders/encoder.h"
#include "ops/bidirectional_lstm.h"

namespace polyseme {

struct BilstmConfig {
  Settings given;
  int64_t vocabularySize = given.count("vocabularySize");
  int64_t width = given.count("width");  // of a word's vector
  int64_t cells = given.count("cells");  // in each direction
  int64_t layers = given.count("layers");
};

// Bidirectional LSTM layers over a table of word vectors (Cao, Bai, Ma and Shinnou). A target's
// vector is the mean of its tokens' states in the top layer, forward then backward.
class Bilstm final : public Encoder {
 public:
  Bilstm(const Settings& settings, Weights& weights, const Backend& backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override { return 2 * config_.cells; }
  [[nodiscard]] BatchLimits limits() const override;
  // A recurrence is efficient only with many sequences in it.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  BilstmConfig config_;
  Backend backend_;
  at::Tensor vectors_;
  std::vector<BidirectionalLstm> layers_;
};

}  // namespace polyseme
