#pragma once

#include <set>
#include <span>

#include "common/progress.h"
#include "ops/torch_ops.h"
#include "runtime/adamw.h"
#include "runtime/replicas.h"

namespace polyseme {

struct TrainingOptions {
  std::set<std::string> trainable;  // every other tensor is frozen
  int64_t batchSequences = 0;
  double encoderLearningRate = 0;
  double headLearningRate = 0;
  double weightDecay = 0;
  double warmupShare = 0;  // of the schedule; the rate then falls linearly to zero
  double maxGradientNorm = 0;
  double dropout = 0;
  // For examples whose neighbours share work, as the uses of one word share its definitions. They
  // are not shuffled, and a step is cut into parts that each hold neighbours.
  bool keepsOrder = false;
  // So many of the head's first rows stay as they are, while those after them learn.
  int64_t frozenRows = 0;
};

// Some epochs of a training schedule. Given the same weights and optimiser, the same segment has
// the same result.
struct TrainingSegment {
  int64_t epochs = 0;
  double from = 0;  // the shares of the schedule that are done when it starts, and when it ends
  double to = 1;
  uint64_t seed = 0;
};

// Minimises the cross-entropy between a batch's labels and the network's probabilities, times each
// target's weight. Masking, confidence weighting and distillation are choices of labels and
// weights. Where a batch has a teacher's vectors, it also raises their cosines with its own.
class Trainer {
 public:
  Trainer(const NetworkSpec& spec, const TrainingOptions& options);

  void train(const Batch& examples, const TrainingSegment& segment, const Progress& progress);
  // The gradient of the loss on all the examples at once. Changes no weight.
  NamedTensors gradients(const Batch& examples);

  [[nodiscard]] const NamedTensors& parameters() const { return weights_.parameters(); }
  // The parameters and the optimiser's tensors. A spec that holds them carries the training on.
  [[nodiscard]] NamedTensors state() const;

 private:
  void validate(const Batch& examples) const;
  at::Tensor backpropagate(const Batch& examples, std::span<const size_t> sequences, uint64_t seed);
  at::Tensor accumulate(const Batch& examples, std::span<const size_t> sequences, size_t targets);
  [[nodiscard]] at::Tensor lossOf(const Batch& batch, size_t targetsInStep) const;
  void update(double rateFactor);

  TrainingOptions options_;
  Backend backend_;
  Weights weights_;
  Network network_;
  std::optional<Replicas> replicas_;  // on a CPU
  AdamW encoderMatrices_, encoderVectors_, head_;
  size_t sequencesAtOnce_;  // fewer than a step's, once memory has run out
};

}  // namespace polyseme
