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
  Settings given;
  int64_t vocabularySize = given.count("vocabularySize");
  int64_t hidden = given.count("hidden");
  int64_t layers = given.count("layers");
  int64_t heads = given.count("heads");
  int64_t intermediate = given.count("intermediate");
  int64_t positions = given.count("positions");
  // RoBERTa and MPNet leave the first rows of the table unused.
  int64_t firstPosition = given.count("firstPosition");
  int64_t tokenTypes = given.count("tokenTypes");  // 0 when the checkpoint has no such table
  int64_t distanceBuckets = given.count("distanceBuckets");  // of MPNet's attention bias, or 0
  double epsilon = given.number("epsilon");
  // The tokens after a sequence's first separator are of type 1.
  int64_t separatorId = given.count("separatorId");
  // A target's vectors from this many top layers, this many layers apart, lie side by side.
  int64_t outputLayers = given.count("outputLayers");
  int64_t outputStep = given.has("outputStep") ? given.count("outputStep") : 1;
  // Append the mean of the whole sequence, which is what sentence encoders are trained to give.
  bool appendSentence = given.boolean("appendSentence");
  // Ids from vocabularySize up are the same subwords written with a capital, which adds a learned
  // vector. An uncased encoder can then tell a name from a word.
  bool marksCapitals = given.has("marksCapitals") && given.boolean("marksCapitals");
};

// A BERT-family encoder over packed sequences. Tensors have the names of Hugging Face's BertModel.
class Transformer final : public Encoder {
 public:
  Transformer(const Settings& settings, Weights& weights, const Backend& backend);

  [[nodiscard]] at::Tensor forward(const Batch& batch) const override;
  [[nodiscard]] int64_t width() const override;
  [[nodiscard]] BatchLimits limits() const override;
  [[nodiscard]] bool gainsFromSplitting() const override { return true; }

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
