#pragma once

#include <vector>

#include "encoders/encoder.h"
#include "ops/attention.h"
#include "ops/linear.h"
#include "ops/pooling.h"
#include "ops/replayer.h"
#include "ops/table.h"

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
  int64_t outputStep = 1;    // and this many layers apart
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
  class Layer {
   public:
    Layer(const TransformerConfig& config, Weights& weights, const std::string& name,
          const Backend& backend);

    // Computes the rows `queries`, which are `context` itself or some of its rows.
    [[nodiscard]] at::Tensor forward(const at::Tensor& queries, const at::Tensor& context,
                                     Attention& attention) const;

   private:
    int64_t heads_;
    QueryKeyValue project_;
    Linear attentionOutput_, expand_, contract_;
    LayerNorm attentionNorm_, outputNorm_;
  };

  [[nodiscard]] bool isOutput(int64_t layer) const;
  [[nodiscard]] at::Tensor embed(const Batch& batch, const at::Tensor& positions) const;
  [[nodiscard]] at::Tensor biasByDistance() const;
  [[nodiscard]] at::Tensor forwardReplayed(const Batch& batch, const at::Tensor& embedded) const;
  [[nodiscard]] at::Tensor finishTargets(const Batch& batch, const at::Tensor& x,
                                         const at::Tensor& positions,
                                         const Attention& attention) const;
  [[nodiscard]] at::Tensor sentenceMeans(const Batch& batch, const at::Tensor& x) const;

  TransformerConfig config_;
  Backend backend_;
  Table words_;
  at::Tensor positions_, tokenTypes_, bucketBiases_, bucketOfDistance_, capitals_;
  LayerNorm embeddingNorm_;
  std::vector<Layer> layers_;
  Replayer replayer_;
};

}  // namespace polyseme
