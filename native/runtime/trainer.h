#pragma once

#include <random>
#include <set>

#include "runtime/adamw.h"
#include "runtime/network.h"
#include "runtime/progress.h"

namespace polyseme {

struct TrainingOptions {
  std::set<std::string> trainable;  // every other tensor is frozen
  int64_t epochs = 0;
  int64_t batchSequences = 0;
  double encoderLearningRate = 0;
  double headLearningRate = 0;
  double weightDecay = 0;
  double warmupShare = 0;  // of the steps; the rate then falls linearly to zero
  double maxGradientNorm = 0;
  double dropout = 0;
  uint64_t seed = 0;
};

// Minimises the cross-entropy between a batch's labels and the network's probabilities, times each
// target's weight. Masking, confidence weighting and distillation are choices of labels and
// weights.
class Trainer {
 public:
  Trainer(const NetworkSpec& spec, const TrainingOptions& options);

  void train(const Batch& examples, const Progress& progress);
  // The gradient of the loss on all the examples at once. Changes no weight.
  NamedTensors gradients(const Batch& examples);

  [[nodiscard]] const NamedTensors& parameters() const { return weights_.parameters(); }

 private:
  void validate(const Batch& examples) const;
  at::Tensor backpropagate(const Batch& batch);
  void update(double rateFactor);

  TrainingOptions options_;
  Backend backend_;
  Weights weights_;
  Network network_;
  AdamW encoderMatrices_, encoderVectors_, head_;
  std::mt19937_64 random_;
};

}  // namespace polyseme
