#include "encoders/transformer.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/require.h"

namespace polyseme {
namespace {

// Half the buckets are for keys after the query. Within each half, near distances have a bucket
// each, and far ones share buckets that widen logarithmically up to 128 (as in T5).
int32_t distanceBucket(int64_t keyMinusQuery, int64_t buckets) {
  const auto half = buckets / 2;
  const auto near = half / 2;
  auto bucket = std::abs(keyMinusQuery);
  if (bucket >= near) {
    const auto scale = static_cast<double>(near);
    const double share = std::log2(static_cast<double>(bucket) / scale) / std::log2(128 / scale);
    bucket =
        std::min(near + static_cast<int64_t>(share * static_cast<double>(half - near)), half - 1);
  }
  return static_cast<int32_t>(keyMinusQuery > 0 ? half + bucket : bucket);
}

// 0 up to and including each sequence's first separator, and 1 after it.
std::vector<int32_t> segments(const Batch& batch, int64_t separatorId) {
  std::vector<int32_t> result(batch.tokens.size());
  for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
    for (auto i = batch.tokenOffsets[sequence] + 1; i < batch.tokenOffsets[sequence + 1]; ++i) {
      result[i] = batch.tokens[i - 1] == separatorId ? 1 : result[i - 1];
    }
  }
  return result;
}

}  // namespace

Transformer::Layer::Layer(const TransformerConfig& config, Weights& weights,
                          const std::string& name, const Backend& backend)
    : heads_(config.heads),
      project_(weights, name + "attention.self.", config.hidden, backend),
      attentionOutput_(weights, name + "attention.output.dense", config.hidden, config.hidden,
                       backend),
      expand_(weights, name + "intermediate.dense", config.hidden, config.intermediate, backend),
      contract_(weights, name + "output.dense", config.intermediate, config.hidden, backend),
      attentionNorm_(weights, name + "attention.output.LayerNorm", config.hidden, config.epsilon),
      outputNorm_(weights, name + "output.LayerNorm", config.hidden, config.epsilon) {}

at::Tensor Transformer::Layer::forward(const at::Tensor& queries, const at::Tensor& context,
                                       Attention& attention) const {
  const auto byHead = [this](const at::Tensor& x) { return x.unflatten(1, {heads_, -1}); };
  const auto [q, k, v] = project_(queries, context);
  const auto attended = attention(byHead(q), byHead(k), byHead(v));  // [query rows, hidden]
  const auto x = attentionOutput_.thenAddAndNormalise(attended, queries, attentionNorm_);
  return contract_.thenAddAndNormalise(expand_.thenGelu(x), x, outputNorm_);
}

Transformer::Transformer(const Settings& settings, Weights& weights, const Backend& backend)
    : config_{.given = settings},
      backend_(backend),
      words_(weights, "embeddings.word_embeddings.weight", config_.vocabularySize, config_.hidden),
      positions_(weights.take("embeddings.position_embeddings.weight",
                              {config_.positions, config_.hidden})),
      embeddingNorm_(weights, "embeddings.LayerNorm", config_.hidden, config_.epsilon),
      replayer_(backend) {
  require(config_.layers > 0 && config_.hidden > 0 && config_.intermediate > 0,
          "layers, hidden and intermediate must be 1 or more");
  require(config_.heads > 0 && config_.hidden % config_.heads == 0, "heads must divide hidden");
  require(config_.outputLayers > 0 && config_.outputStep > 0 &&
              (config_.outputLayers - 1) * config_.outputStep < config_.layers,
          "outputLayers must be from 1 to layers, at their outputStep");
  if (config_.tokenTypes > 0) {
    tokenTypes_ = weights.take("embeddings.token_type_embeddings.weight",
                               {config_.tokenTypes, config_.hidden});
  }
  if (config_.marksCapitals) {
    capitals_ = weights.take("embeddings.capitals.weight", {config_.hidden});
  }
  if (config_.distanceBuckets > 0) {
    require(config_.distanceBuckets >= 4 && config_.distanceBuckets < 512,
            "distanceBuckets must be from 4 to 511");
    bucketBiases_ = weights.take("encoder.relative_attention_bias.weight",
                                 {config_.distanceBuckets, config_.heads});
    std::vector<int32_t> buckets;
    for (auto distance = -config_.positions; distance <= config_.positions; ++distance) {
      buckets.push_back(distanceBucket(distance, config_.distanceBuckets));
    }
    bucketOfDistance_ = backend.upload(buckets);
  }
  for (int64_t layer = 0; layer < config_.layers; ++layer) {
    layers_.emplace_back(config_, weights, "encoder.layer." + std::to_string(layer) + ".", backend);
  }
}

at::Tensor Transformer::forward(const Batch& batch) const {
  const auto positions = backend_.upload(places(batch.tokenOffsets));
  auto x = backend_.toActivations(embed(batch, positions));  // [tokens, hidden]
  if (replayer_.suits(x, config_.hidden / config_.heads)) return forwardReplayed(batch, x);

  Attention attention({batch.tokenOffsets, backend_}, biasByDistance(), backend_);
  std::vector<at::Tensor> outputs;
  for (int64_t layer = 0; layer < config_.layers; ++layer) {
    if (layer + 1 == config_.layers && !config_.appendSentence) {
      outputs.push_back(finishTargets(batch, x, positions, attention));
      break;
    }
    x = layers_[layer].forward(x, x, attention);
    if (isOutput(layer)) outputs.push_back(targetRows(batch).means(x, backend_));
  }
  if (config_.appendSentence) outputs.push_back(sentenceMeans(batch, x));
  return at::cat(outputs, 1);  // [targets, width]
}

// The same, with every layer on every row, so that the work depends on nothing but the shapes.
at::Tensor Transformer::forwardReplayed(const Batch& batch, const at::Tensor& embedded) const {
  const auto tops = replayer_.run(embedded, batch.tokenOffsets, [&](auto x, const Packing& tokens) {
    Attention attention(tokens, biasByDistance(), backend_);
    std::vector<at::Tensor> outputs;
    for (int64_t layer = 0; layer < config_.layers; ++layer) {
      x = layers_[layer].forward(x, x, attention);
      if (isOutput(layer)) outputs.push_back(x);
    }
    return at::cat(outputs, 1).to(at::kFloat);
  });
  const auto targets = targetRows(batch).means(tops, backend_);
  if (!config_.appendSentence) return targets;
  return at::cat({targets, sentenceMeans(batch, tops.slice(1, -config_.hidden))}, 1);
}

bool Transformer::isOutput(int64_t layer) const {
  const auto depth = config_.layers - 1 - layer;
  return depth % config_.outputStep == 0 && depth / config_.outputStep < config_.outputLayers;
}

at::Tensor Transformer::embed(const Batch& batch, const at::Tensor& positions) const {
  const auto ids = backend_.upload(batch.tokens);
  auto x = words_.rows(ids.remainder(config_.vocabularySize));
  if (config_.marksCapitals) x.addcmul_(ids.ge(config_.vocabularySize).unsqueeze(1), capitals_);
  x.add_(positions_.slice(0, config_.firstPosition).index_select(0, positions));
  if (config_.tokenTypes == 1) x.add_(tokenTypes_[0]);
  if (config_.tokenTypes > 1) {
    x.add_(tokenTypes_.index_select(0, backend_.upload(segments(batch, config_.separatorId))));
  }
  return backend_.dropout(embeddingNorm_(x));
}

at::Tensor Transformer::biasByDistance() const {
  if (!bucketBiases_.defined()) return {};
  return bucketBiases_.index_select(0, bucketOfDistance_).t().contiguous();
}

// Nothing reads the last layer's other rows, so it runs on the targets' tokens alone.
at::Tensor Transformer::finishTargets(const Batch& batch, const at::Tensor& x,
                                      const at::Tensor& positions,
                                      const Attention& attention) const {
  auto targets = targetRows(batch);
  std::vector<int32_t> offsets;
  offsets.reserve(batch.targetOffsets.size());
  for (const auto target : batch.targetOffsets) offsets.push_back(targets.offsets[target]);

  const auto rows = backend_.upload(targets.rows);
  auto narrowed =
      attention.withQueries({std::move(offsets), backend_}, positions.index_select(0, rows));
  const auto finished = layers_.back().forward(x.index_select(0, rows), x, narrowed);
  std::iota(targets.rows.begin(), targets.rows.end(), 0);
  return targets.means(finished, backend_);  // [targets, hidden]
}

// For each target, the mean of its sequence.
at::Tensor Transformer::sentenceMeans(const Batch& batch, const at::Tensor& x) const {
  RowGroups sentences;
  for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
    sentences.add(batch.tokenOffsets[sequence], batch.tokenOffsets[sequence + 1]);
  }
  const auto sentenceOfTarget = backend_.upload(owners(batch.targetOffsets));
  return sentences.means(x, backend_).index_select(0, sentenceOfTarget);
}

int64_t Transformer::width() const {
  return config_.hidden * (config_.outputLayers + (config_.appendSentence ? 1 : 0));
}

BatchLimits Transformer::limits() const {
  return {.vocabularySize = config_.vocabularySize * (config_.marksCapitals ? 2 : 1),
          .maxSequenceTokens = config_.positions - config_.firstPosition};
}

}  // namespace polyseme
