#pragma once

#include <vector>

#include "encoders/encoder.h"
#include "ops/attention.h"
#include "ops/linear.h"
#include "ops/pooling.h"

namespace polyseme {

struct TransformerConfig {
  int64_t vocabularySize = 0;
  int64_t hidden = 0;
  int64_t layers = 0;
  int64_t heads = 0;
  int64_t intermediate = 0;
  int64_t positions = 0;
  int64_t firstPosition = 0;    // RoBERTa and MPNet leave the first rows of the table unused
  int64_t tokenTypes = 0;       // 0 when the checkpoint has no such table
  int64_t distanceBuckets = 0;  // of MPNet's attention bias; 0 for none
  double epsilon = 0;
  int32_t separatorId = 0;   // the tokens after a sequence's first separator are of type 1
  int64_t outputLayers = 1;  // a target's vectors from this many top layers, side by side
  // Append the mean of the whole sequence, which is what sentence encoders are trained to give.
  bool appendSentence = false;
  // Ids from vocabularySize up are the same subwords written with a capital, which adds a learned
  // vector. An uncased encoder can then tell a name from a word.
  bool marksCapitals = false;
};

// A BERT-family encoder over packed sequences. Tensors have the names of Hugging Face's BertModel.
class Transformer final : public Encoder {
 public:
  Transformer(const TransformerConfig& config, Weights& weights, const Backend& backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override;
  [[nodiscard]] BatchLimits limits() const override;

 private:
  // The rows that a layer computes: all of them, or in the last layer only the targets'.
  struct Queries {
    at::Tensor rows;
    at::Tensor bias;
    Packing packing;
  };

  class Layer {
   public:
    Layer(const TransformerConfig& config, Weights& weights, const std::string& name,
          const Backend& backend);

    [[nodiscard]] at::Tensor forward(const Queries& queries, const Queries& context) const;

   private:
    int64_t heads_;
    Linear query_, key_, value_, attentionOutput_, expand_, contract_;
    LayerNorm attentionNorm_, outputNorm_;
  };

  [[nodiscard]] at::Tensor embed(const Batch& batch, const at::Tensor& positions) const;
  [[nodiscard]] at::Tensor distanceBias(const at::Tensor& positions, const Packing& packing) const;
  [[nodiscard]] at::Tensor finishTargets(const Batch& batch, const Queries& all) const;
  [[nodiscard]] at::Tensor finishSentences(const Batch& batch, const Queries& all) const;

  TransformerConfig config_;
  Backend backend_;
  at::Tensor words_, positions_, tokenTypes_, bucketBiases_, capitals_;
  LayerNorm embeddingNorm_;
  std::vector<Layer> layers_;
};

}  // namespace polyseme
