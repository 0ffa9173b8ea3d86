#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/row_groups.h"
#include "forward/interfaces.h"
#include "forward/transformer_config.h"

namespace polyseme::forward {

template <typename Ops, typename Tensor = Ops::Tensor>
class TransformerLayer {
 public:
  TransformerLayer(const TransformerConfig& config, Ops::Weights& weights, const std::string& name,
                   const Ops::Backend& backend)
      : project_(weights, name + "attention.self.", config.hidden, backend),
        attentionOutput_(weights, name + "attention.output.dense", config.hidden, config.hidden,
                         backend),
        expand_(weights, name + "intermediate.dense", config.hidden, config.intermediate, backend),
        contract_(weights, name + "output.dense", config.intermediate, config.hidden, backend),
        attentionNorm_(weights, name + "attention.output.LayerNorm", config.hidden, config.epsilon),
        outputNorm_(weights, name + "output.LayerNorm", config.hidden, config.epsilon) {}

  // Computes the rows `queries`, which are `context` itself or some of its rows.
  [[nodiscard]] Tensor forward(const Tensor& queries, const Tensor& context,
                               Ops::Attention& attention) const {
    const auto attended = std::apply(attention, project_(queries, context));  // [queries, hidden]
    const auto x = attentionOutput_.thenAddAndNormalise(attended, queries, attentionNorm_);
    return contract_.thenAddAndNormalise(expand_.thenGelu(x), x, outputNorm_);
  }

 private:
  Ops::QueryKeyValue project_;
  Ops::Linear attentionOutput_, expand_, contract_;
  Ops::LayerNorm attentionNorm_, outputNorm_;
};

// A BERT-family encoder over packed sequences. Tensors have the names of Hugging Face's BertModel.
template <typename Ops, typename Tensor = Ops::Tensor>
class Transformer final : public Encoder<Tensor> {
 public:
  Transformer(const Settings& settings, Ops::Weights& weights, const Ops::Backend& backend)
      : config_(settings),
        backend_(backend),
        words_(weights, "embeddings.word_embeddings.weight", config_.vocabularySize,
               config_.hidden),
        positions_(weights, "embeddings.position_embeddings.weight", config_.positions,
                   config_.hidden),
        embeddingNorm_(weights, "embeddings.LayerNorm", config_.hidden, config_.epsilon),
        replayer_(backend) {
    if (config_.tokenTypes > 0) {
      tokenTypes_.emplace(weights, "embeddings.token_type_embeddings.weight", config_.tokenTypes,
                          config_.hidden);
    }
    if (config_.marksCapitals) {
      capitals_ = weights.take("embeddings.capitals.weight", {config_.hidden});
    }
    if (config_.distanceBuckets > 0) {
      distanceBias_ = {weights.take("encoder.relative_attention_bias.weight",
                                    {config_.distanceBuckets, config_.heads}),
                       config_.heads, config_.bucketOfDistance(), backend};
    }
    for (int64_t layer = 0; layer < config_.layers; ++layer) {
      const auto name = "encoder.layer." + std::to_string(layer) + ".";
      layers_.emplace_back(config_, weights, name, backend);
    }
  }

  [[nodiscard]] Tensor forward(const Batch& batch) const override {
    auto x = backend_.toActivations(embed(batch));  // [tokens, hidden]
    if constexpr (Ops::kCanReplay) {
      if (replayer_.suits(x, config_.hidden / config_.heads)) return forwardReplayed(batch, x);
    }

    auto attention = attentionOver({batch.tokenOffsets, backend_});
    std::vector<Tensor> outputs;
    for (int64_t layer = 0; layer < config_.layers; ++layer) {
      if (layer + 1 == config_.layers && !config_.appendSentence) {
        outputs.push_back(finishTargets(batch, x, attention));
        break;
      }
      x = layers_[layer].forward(x, x, attention);
      if (config_.isOutput(layer)) outputs.push_back(backend_.means(x, targetRows(batch)));
    }
    if (config_.appendSentence) outputs.push_back(sentenceMeans(batch, x));
    return Ops::sideBySide(outputs);  // [targets, width]
  }

  [[nodiscard]] int64_t width() const override {
    return config_.hidden * (config_.outputLayers + (config_.appendSentence ? 1 : 0));
  }
  [[nodiscard]] BatchLimits limits() const override {
    return {.vocabularySize = config_.vocabularySize * (config_.marksCapitals ? 2 : 1),
            .maxSequenceTokens = config_.positions - config_.firstPosition};
  }
  [[nodiscard]] bool gainsFromSplitting() const override { return true; }

 private:
  [[nodiscard]] Tensor embed(const Batch& batch) const {
    auto words = batch.tokens;
    auto positions = places(batch.tokenOffsets);
    std::vector<float> hasCapital(words.size());
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] >= config_.vocabularySize) {
        words[i] -= static_cast<int32_t>(config_.vocabularySize);
        hasCapital[i] = 1;
      }
      positions[i] += static_cast<int32_t>(config_.firstPosition);
    }
    auto x = Ops::lookUp(words_, words, backend_);
    if (config_.marksCapitals) Ops::addMultiples(x, capitals_, hasCapital, backend_);
    Ops::addRows(x, positions_, positions, backend_);
    if (tokenTypes_) Ops::addRows(x, *tokenTypes_, config_.segments(batch), backend_);
    return backend_.dropout(embeddingNorm_(std::move(x)));
  }

  [[nodiscard]] Ops::Attention attentionOver(const Ops::Packing& tokens) const {
    return {tokens, config_.heads, distanceBias_, backend_};
  }

  // Nothing reads the last layer's other rows, so it runs on the targets' tokens alone.
  [[nodiscard]] Tensor finishTargets(const Batch& batch, const Tensor& x,
                                     const Ops::Attention& attention) const {
    const TargetTokens tokens(batch);
    auto narrowed = attention.withQueries({tokens.offsets, backend_}, tokens.positions);
    const auto finished = layers_.back().forward(backend_.select(x, tokens.rows), x, narrowed);
    return backend_.means(finished, tokens.targets);  // [targets, hidden]
  }

  // For each target, the mean of its sequence.
  [[nodiscard]] Tensor sentenceMeans(const Batch& batch, const Tensor& x) const {
    RowGroups sentences;
    for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
      sentences.add(batch.tokenOffsets[sequence], batch.tokenOffsets[sequence + 1]);
    }
    return backend_.select(backend_.means(x, sentences), owners(batch.targetOffsets));
  }

  // For a GPU: every layer on every row, so that the work depends on nothing but the shapes.
  [[nodiscard]] Tensor forwardReplayed(const Batch& batch, const Tensor& embedded) const {
    const auto tops =
        replayer_.run(embedded, batch.tokenOffsets, [&](Tensor x, const auto& tokens) {
          auto attention = attentionOver(tokens);
          std::vector<Tensor> outputs;
          for (int64_t layer = 0; layer < config_.layers; ++layer) {
            x = layers_[layer].forward(x, x, attention);
            if (config_.isOutput(layer)) outputs.push_back(x);
          }
          return Ops::toFloats(Ops::sideBySide(outputs));
        });
    const auto targets = backend_.means(tops, targetRows(batch));
    if (!config_.appendSentence) return targets;
    return Ops::sideBySide({targets, sentenceMeans(batch, tops.slice(1, -config_.hidden))});
  }

  TransformerConfig config_;
  Ops::Backend backend_;
  Ops::Table words_, positions_;
  std::optional<typename Ops::Table> tokenTypes_;
  Ops::Vector capitals_;
  Ops::DistanceBias distanceBias_;
  Ops::LayerNorm embeddingNorm_;
  std::vector<TransformerLayer<Ops>> layers_;
  Ops::Replayer replayer_;
};

}  // namespace polyseme::forward
