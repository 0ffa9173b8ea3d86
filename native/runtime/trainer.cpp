#include "runtime/trainer.h"

#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "common/errors.h"
#include "common/row_groups.h"
#include "heads/candidates.h"

namespace polyseme {
namespace {

double rateFactor(int64_t step, int64_t stepsInSegment, const TrainingSegment& segment,
                  double warmupShare) {
  const auto steps = static_cast<double>(stepsInSegment) / (segment.to - segment.from);
  const auto now = (segment.from * steps) + static_cast<double>(step);
  const auto warmup = std::floor(steps * warmupShare);
  return now < warmup ? std::min(1.0, (now + 1) / warmup) : (steps - now) / (steps - warmup);
}

}  // namespace

Trainer::Trainer(const NetworkSpec& spec, const TrainingOptions& options)
    : options_(options),
      backend_(Backend(spec.device, spec.precision).forTraining(options.dropout, /*seed=*/0)),
      weights_(spec.tensors, backend_.device(), options.trainable),
      network_(spec, weights_, backend_),
      encoderMatrices_(options.encoderLearningRate, options.weightDecay),
      encoderVectors_(options.encoderLearningRate, 0),  // biases and gains do not decay
      head_(options.headLearningRate, 0),
      sequencesAtOnce_(options.batchSequences) {
  require(spec.head.has_value(), "training needs a head");
  require(!parameters().empty(), "trainable names no tensor of the network");
  require(options.batchSequences > 0, "batchSequences must be 1 or more");
  require(options.maxGradientNorm > 0, "maxGradientNorm must be above 0");
  if (backend_.device().is_cpu()) {
    replicas_.emplace(parameters(), options.keepsOrder || network_.gainsFromSplitting(),
                      options.keepsOrder);
  }
  for (const auto& [name, parameter] : parameters()) {
    auto& encoder = parameter.dim() > 1 ? encoderMatrices_ : encoderVectors_;
    (name.starts_with("head.") ? head_ : encoder).add(name, parameter, weights_);
  }
}

void Trainer::train(const Batch& examples, const TrainingSegment& segment,
                    const Progress& progress) {
  validate(examples);
  require(segment.from < segment.to && segment.to <= 1,
          "from and to must be rising shares of the schedule");
  backend_.reseed(segment.seed);
  std::mt19937_64 random(segment.seed);
  std::mt19937_64 dropoutSeeds(~segment.seed);
  std::vector<size_t> order(examples.sequenceCount());
  std::iota(order.begin(), order.end(), 0);
  const auto size = static_cast<size_t>(options_.batchSequences);
  const auto steps = static_cast<int64_t>((order.size() + size - 1) / size) * segment.epochs;

  for (int64_t step = 0; step < steps;) {
    if (!options_.keepsOrder) std::ranges::shuffle(order, random);
    // It stays on the device: reading it would stall a GPU.
    auto loss = at::zeros({}, backend_.device());
    for (size_t first = 0; first < order.size(); first += size) {
      const auto sequences = std::span(order).subspan(first, std::min(size, order.size() - first));
      loss.add_(backpropagate(examples, sequences, dropoutSeeds()));
      update(rateFactor(step++, steps, segment, options_.warmupShare));
      progress(static_cast<double>(step) / static_cast<double>(steps));
    }
    if (!std::isfinite(loss.item<float>())) {
      throw std::runtime_error(
          "Training diverged: the loss is not finite. Lower the learning rate.");
    }
  }
}

NamedTensors Trainer::gradients(const Batch& examples) {
  validate(examples);
  std::vector<size_t> all(examples.sequenceCount());
  std::iota(all.begin(), all.end(), 0);
  backpropagate(examples, all, /*seed=*/0);
  NamedTensors result;
  for (const auto& [name, parameter] : parameters()) {
    result[name] = std::exchange(parameter.mutable_grad(), {});
  }
  return result;
}

NamedTensors Trainer::state() const {
  auto tensors = parameters();
  for (const auto* optimiser : {&encoderMatrices_, &encoderVectors_, &head_}) {
    tensors.insert(optimiser->state().begin(), optimiser->state().end());
  }
  return tensors;
}

void Trainer::validate(const Batch& examples) const {
  examples.validate(network_.limits());
  examples.validateLabels();
  require(examples.vectors.empty() ||
              examples.vectors.size() == examples.targetCount() * network_.width(),
          "vectors must hold one of the encoder's width for each target");
}

// Leaves one step's gradient in the parameters, and returns its loss.
at::Tensor Trainer::backpropagate(const Batch& examples, std::span<const size_t> sequences,
                                  uint64_t seed) {
  size_t targets = 0;
  for (const auto i : sequences)
    targets += examples.targetOffsets[i + 1] - examples.targetOffsets[i];
  if (!replicas_) return accumulate(examples, sequences, targets);
  return replicas_->backpropagate(
      examples, sequences, [&](const Batch& part) { return lossOf(part, targets); }, seed);
}

// Where a GPU's memory runs out, the gradient is summed over ever smaller parts.
at::Tensor Trainer::accumulate(const Batch& examples, std::span<const size_t> sequences,
                               size_t targets) {
  try {
    at::Tensor loss;
    for (auto rest = sequences; !rest.empty();) {
      Batch part;
      for (const auto i : rest.first(std::min(sequencesAtOnce_, rest.size())))
        part.append(examples, i);
      rest = rest.subspan(part.sequenceCount());
      const auto partLoss = lossOf(part, targets);
      partLoss.backward();
      loss = loss.defined() ? loss.add(partLoss.detach()) : partLoss.detach();
    }
    return loss;
  } catch (const c10::OutOfMemoryError&) {
    if (sequencesAtOnce_ == 1) throw;
  }
  sequencesAtOnce_ = (sequencesAtOnce_ + 1) / 2;
  for (const auto& [name, parameter] : parameters()) parameter.mutable_grad().reset();
  return accumulate(examples, sequences, targets);
}

at::Tensor Trainer::lossOf(const Batch& batch, size_t targetsInStep) const {
  auto coefficients = batch.labels;
  const auto targets = owners(batch.candidateOffsets);
  for (size_t i = 0; i < coefficients.size(); ++i) {
    coefficients[i] *= -batch.weights[targets[i]] / static_cast<float>(targetsInStep);
  }
  const auto vectors = network_.encode(batch);
  auto loss = network_.score(vectors, batch).dot(backend_.upload(coefficients));
  if (batch.vectors.empty()) return loss;
  const auto cosines = unitParts(vectors, 1).flatten().dot(backend_.upload(batch.vectors));
  return loss.sub(cosines.div(static_cast<double>(targetsInStep)));
}

void Trainer::update(double rateFactor) {
  const c10::NoGradGuard noGradients;
  std::vector<at::Tensor> gradients;
  for (const auto& [name, parameter] : parameters()) {
    gradients.push_back(parameter.grad());
    if (name == "head.weight" || name == "head.bias") {
      parameter.grad().slice(0, 0, options_.frozenRows).zero_();
    }
  }
  const auto norm = at::stack(at::_foreach_norm(gradients)).norm();
  const auto divisor = norm.div(options_.maxGradientNorm).clamp_min(1);
  for (auto* optimiser : {&encoderMatrices_, &encoderVectors_, &head_}) {
    optimiser->step(rateFactor, divisor);
  }
}

}  // namespace polyseme
