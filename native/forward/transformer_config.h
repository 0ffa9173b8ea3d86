#pragma once

#include <vector>

#include "common/settings.h"

namespace polyseme::forward {

struct TransformerConfig {
  explicit TransformerConfig(Settings settings);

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

  [[nodiscard]] bool isOutput(int64_t layer) const;
  // Each token's type.
  [[nodiscard]] std::vector<int32_t> segments(const Batch& batch) const;
  // By the key's position minus the query's, from -positions to positions.
  [[nodiscard]] std::vector<int32_t> bucketOfDistance() const;
};

}  // namespace polyseme::forward
