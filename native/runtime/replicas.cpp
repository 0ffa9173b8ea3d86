#include "runtime/replicas.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <future>

#include "ops/backend.h"
#include "ops/dropout.h"

namespace polyseme {
namespace {

// Each replica holds a whole gradient, and a product needs some hundreds of rows to run at speed.
constexpr int kMostReplicas = 4;

struct Result {
  at::Tensor loss;
  std::vector<at::Tensor> gradients;  // by parameter
};

void addGradient(const at::Tensor& sum, const at::Tensor& gradient) {
  if (gradient.is_sparse()) {
    sum.index_add_(0, gradient._indices()[0], gradient._values());
  } else {
    sum.add_(gradient);
  }
}

}  // namespace

Replicas::Replicas(const NamedTensors& parameters, bool splitsSteps, bool keepsOrder)
    : keepsOrder_(keepsOrder) {
  for (const auto& [name, parameter] : parameters) {
    parameters_.push_back(parameter);
    sums_.push_back(at::empty_like(parameter));
  }
  const int threads = at::get_num_threads();
  if (!splitsSteps || threads == 1) return;
  const int threadsEach = (threads + kMostReplicas - 1) / kMostReplicas;
  pool_.emplace(threads / threadsEach, /*numa_node_id=*/-1, [=] { useThreads(threadsEach); });
}

at::Tensor Replicas::backpropagate(const Batch& examples, std::span<const size_t> sequences,
                                   const Loss& lossOf, uint64_t dropoutSeed) {
  const auto parts = split(examples, sequences);
  std::vector<std::packaged_task<Result()>> tasks;
  std::vector<std::future<Result>> results;
  for (const auto& part : parts) {
    tasks.emplace_back([&, seed = dropoutSeed++] {
      seedCpuDropout(seed);
      const auto loss = lossOf(part);
      return Result{.loss = loss.detach(), .gradients = torch::autograd::grad({loss}, parameters_)};
    });
    results.push_back(tasks.back().get_future());
  }
  if (pool_) {
    for (auto& task : tasks) pool_->run(std::ref(task));
    pool_->waitWorkComplete();
  } else {
    tasks.front()();
  }

  auto loss = at::zeros({});
  std::vector<Result> done;
  for (auto& result : results) loss.add_(done.emplace_back(result.get()).loss);
  for (size_t i = 0; i < parameters_.size(); ++i) {
    parameters_[i].mutable_grad() = sums_[i].zero_();
    for (const auto& result : done) addGradient(sums_[i], result.gradients[i]);
  }
  return loss;
}

std::vector<Batch> Replicas::split(const Batch& examples, std::span<const size_t> sequences) const {
  std::vector<Batch> parts(std::min(sequences.size(), pool_ ? pool_->size() : 1));
  if (keepsOrder_) {
    for (size_t i = 0; i < sequences.size(); ++i) {
      parts[i * parts.size() / sequences.size()].append(examples, sequences[i]);
    }
    return parts;
  }
  // Longest first, each sequence joins the part that has the fewest tokens.
  std::vector order(sequences.begin(), sequences.end());
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return examples.tokensIn(i); });
  const auto tokensIn = [](const Batch& part) { return part.tokens.size(); };
  for (const auto i : order) std::ranges::min_element(parts, {}, tokensIn)->append(examples, i);
  return parts;
}

}  // namespace polyseme
