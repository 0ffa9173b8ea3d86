#pragma once

#include <array>
#include <vector>

#include "encoders/character_cnn.h"
#include "encoders/encoder.h"
#include "encoders/lstm.h"

namespace polyseme {

struct ElmoConfig {
  Settings given;
  CharacterCnnConfig cnn{.given = given};
  LstmConfig lstm{.given = given};
  // With 0, both halves of a vector are the character CNN's output.
  int64_t layers = given.count("layers");
  // Each layer above the first adds its input to its output.
  bool hasResiduals = given.boolean("hasResiduals");
  // For language modelling: read the forward state before a target and the backward state after it.
  bool hidesTargets = given.boolean("hidesTargets");
};

// ELMo (Peters et al., 2018) on a batch of spellings, each sequence from <S> to </S>. A target's
// vector is the top layer, forward then backward, averaged over the words that it touches. Tensors
// have the names of the published HDF5 files.
//
// It computes in fp32 at any precision: a recurrence amplifies the smallest change of rounding, so
// with fewer bits a sentence would depend on its batch.
class Elmo final : public Encoder {
 public:
  Elmo(const Settings& settings, Weights& weights, const Backend& backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override { return 2 * config_.lstm.projection; }
  [[nodiscard]] BatchLimits limits() const override;
  // A recurrence is efficient only with many sequences in it.
  [[nodiscard]] bool gainsFromSplitting() const override { return false; }

 private:
  [[nodiscard]] at::Tensor read(const Batch& batch, const Spellings& words,
                                const at::Tensor& spellingVectors, Direction direction) const;

  ElmoConfig config_;
  Backend backend_;
  CharacterCnn cnn_;
  std::array<std::vector<Lstm>, 2> stacks_;  // by direction
};

}  // namespace polyseme
