#pragma once

#include <vector>

#include "encoders/spellings.h"
#include "ops/backend.h"
#include "runtime/weights.h"

namespace polyseme {

struct CharacterCnnConfig {
  int64_t characterWidth = 0;  // of a character's embedding
  int64_t maxCharacters = 0;   // of a word, with its start and end marks; the rest are cut
  std::vector<int64_t> filterWidths;
  std::vector<int64_t> filterCounts;  // by width
  bool usesTanh = false;              // else ReLU
  int64_t highways = 0;
};

// A word's vector from its spelling: convolutions, max-pooling, highway layers and a projection.
class CharacterCnn {
 public:
  CharacterCnn(const CharacterCnnConfig& config, int64_t outputs, Weights& weights,
               Backend backend);

  [[nodiscard]] at::Tensor forward(const std::vector<Spelling>& words) const;  // [words, outputs]

 private:
  struct Affine {
    at::Tensor weight;  // applied as x W
    at::Tensor bias;

    at::Tensor operator()(const at::Tensor& x) const { return bias.addmm(x, weight); }
  };
  struct Highway {
    Affine gate;
    Affine transform;
  };

  [[nodiscard]] at::Tensor embed(const std::vector<Spelling>& words) const;

  CharacterCnnConfig config_;
  Backend backend_;
  at::Tensor characters_;
  std::vector<Affine> filters_;
  std::vector<Highway> highways_;
  Affine projection_;
};

}  // namespace polyseme
