#pragma once

#include <vector>

#include "common/settings.h"
#include "encoders/spellings.h"
#include "ops/backend.h"
#include "runtime/weights.h"

namespace polyseme {

struct CharacterCnnConfig {
  Settings given;
  int64_t characterWidth = given.count("characterWidth");  // of a character's embedding
  // Of a word, with its start and end marks. The rest are cut.
  int64_t maxCharacters = given.count("maxCharacters", 1024);
  std::vector<int64_t> filterWidths = given.counts("filterWidths");
  std::vector<int64_t> filterCounts = given.counts("filterCounts");  // by width
  bool usesTanh = given.boolean("usesTanh");                         // else ReLU
  int64_t highways = given.count("highways");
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
