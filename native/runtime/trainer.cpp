#include "runtime/trainer.h"

#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "runtime/require.h"

namespace polyseme {
namespace {

double rateFactor(int64_t step, int64_t steps, double warmupShare) {
  const auto warmup = std::floor(static_cast<double>(steps) * warmupShare);
  const auto now = static_cast<double>(step);
  if (now < warmup) return (now + 1) / warmup;
  return (static_cast<double>(steps) - now) / (static_cast<double>(steps) - warmup);
}

}  // namespace

Trainer::Trainer(const NetworkSpec& spec, const TrainingOptions& options)
    : options_(options),
      backend_(Backend(spec.device, spec.precision).forTraining(options.dropout, options.seed)),
      weights_(spec.tensors, backend_.device(), options.trainable),
      network_(spec, weights_, backend_),
      encoderMatrices_(options.encoderLearningRate, options.weightDecay),
      encoderVectors_(options.encoderLearningRate, 0),  // biases and gains do not decay
      head_(options.headLearningRate, 0),
      random_(options.seed) {
  require(spec.head.has_value(), "training needs a head");
  require(!parameters().empty(), "trainable names no tensor of the network");
  require(options.batchSequences > 0, "batchSequences must be 1 or more");
  require(options.maxGradientNorm > 0, "maxGradientNorm must be above 0");
  for (const auto& [name, parameter] : parameters()) {
    auto& encoder = parameter.dim() > 1 ? encoderMatrices_ : encoderVectors_;
    (name.starts_with("head.") ? head_ : encoder).add(parameter);
  }
}

void Trainer::train(const Batch& examples, const Progress& progress) {
  validate(examples);
  std::vector<size_t> order(examples.sequenceCount());
  std::iota(order.begin(), order.end(), 0);
  const auto size = options_.batchSequences;
  const auto stepsPerEpoch = (std::ssize(order) + size - 1) / size;
  const auto steps = stepsPerEpoch * options_.epochs;

  for (int64_t step = 0; step < steps;) {
    std::ranges::shuffle(order, random_);
    auto total =
        at::zeros({}, backend_.device());  // stays on the device: reading it would stall a GPU
    for (int64_t first = 0; first < std::ssize(order); first += size) {
      Batch batch;
      for (auto i = first; i < std::min(first + size, std::ssize(order)); ++i) {
        batch.append(examples, order[i]);
      }
      total.add_(backpropagate(batch));
      update(rateFactor(step++, steps, options_.warmupShare));
      progress(static_cast<double>(step) / static_cast<double>(steps));
    }
    if (!std::isfinite(total.item<float>())) {
      throw std::runtime_error(
          "Training diverged: the loss is not finite. Lower the learning rate.");
    }
  }
}

NamedTensors Trainer::gradients(const Batch& examples) {
  validate(examples);
  backpropagate(examples);
  NamedTensors result;
  for (const auto& [name, parameter] : parameters()) {
    result[name] = std::exchange(parameter.mutable_grad(), {});
  }
  return result;
}

void Trainer::validate(const Batch& examples) const {
  examples.validate(network_.limits());
  examples.validateLabels();
}

at::Tensor Trainer::backpropagate(const Batch& batch) {
  auto coefficients = batch.labels;
  const auto targets = owners(batch.candidateOffsets);
  for (size_t i = 0; i < coefficients.size(); ++i) {
    coefficients[i] *= -batch.weights[targets[i]] / static_cast<float>(batch.targetCount());
  }
  const auto loss = network_.forward(batch).dot(backend_.upload(coefficients));
  loss.backward();
  return loss.detach();
}

void Trainer::update(double rateFactor) {
  const c10::NoGradGuard noGradients;
  std::vector<at::Tensor> gradients;
  for (const auto& [name, parameter] : parameters()) gradients.push_back(parameter.grad());
  const auto norm = at::stack(at::_foreach_norm(gradients)).norm();
  const auto divisor = norm.div(options_.maxGradientNorm).clamp_min(1);
  for (auto* optimiser : {&encoderMatrices_, &encoderVectors_, &head_}) {
    optimiser->step(rateFactor, divisor);
  }
}

}  // namespace polyseme
