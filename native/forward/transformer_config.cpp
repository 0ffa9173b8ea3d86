#include "forward/transformer_config.h"

#include <algorithm>
#include <cmath>

#include "common/errors.h"

namespace polyseme::forward {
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

}  // namespace

TransformerConfig::TransformerConfig(Settings settings) : given(std::move(settings)) {
  require(layers > 0 && hidden > 0 && intermediate > 0,
          "layers, hidden and intermediate must be 1 or more");
  require(heads > 0 && hidden % heads == 0, "heads must divide hidden");
  require(outputLayers > 0 && outputStep > 0 && (outputLayers - 1) * outputStep < layers,
          "outputLayers must be from 1 to layers, at their outputStep");
  require(distanceBuckets == 0 || (distanceBuckets >= 4 && distanceBuckets < 512),
          "distanceBuckets must be from 4 to 511");
}

bool TransformerConfig::isOutput(int64_t layer) const {
  const auto depth = layers - 1 - layer;
  return depth % outputStep == 0 && depth / outputStep < outputLayers;
}

// 0 up to and including each sequence's first separator, and 1 after it.
std::vector<int32_t> TransformerConfig::segments(const Batch& batch) const {
  std::vector<int32_t> result(batch.tokens.size());
  for (size_t sequence = 0; tokenTypes > 1 && sequence < batch.sequenceCount(); ++sequence) {
    for (auto i = batch.tokenOffsets[sequence] + 1; i < batch.tokenOffsets[sequence + 1]; ++i) {
      result[i] = batch.tokens[i - 1] == separatorId ? 1 : result[i - 1];
    }
  }
  return result;
}

std::vector<int32_t> TransformerConfig::bucketOfDistance() const {
  std::vector<int32_t> buckets;
  for (auto distance = -positions; distance <= positions; ++distance) {
    buckets.push_back(distanceBucket(distance, distanceBuckets));
  }
  return buckets;
}

}  // namespace polyseme::forward
