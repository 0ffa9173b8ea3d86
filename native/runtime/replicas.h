#pragma once

#include <c10/core/thread_pool.h>

#include <functional>
#include <optional>
#include <span>

#include "common/batch.h"
#include "runtime/weights.h"

namespace polyseme {

// Computes a training step's gradient on a CPU. The step is cut into parts that run side by side,
// which is faster than cores that wait for each other after every small operation. The result
// depends on the number of threads, but not on their timing.
class Replicas {
 public:
  using Loss = std::function<at::Tensor(const Batch&)>;

  // Shares out the calling thread's cores, unless steps must stay whole.
  Replicas(const NamedTensors& parameters, bool splitsSteps, bool keepsOrder);

  // Sets each parameter's gradient to that of the sum of the parts' losses, and returns that sum.
  at::Tensor backpropagate(const Batch& examples, std::span<const size_t> sequences,
                           const Loss& lossOf, uint64_t dropoutSeed);

 private:
  [[nodiscard]] std::vector<Batch> split(const Batch& examples,
                                         std::span<const size_t> sequences) const;

  bool keepsOrder_;
  std::vector<at::Tensor> parameters_;
  std::vector<at::Tensor> sums_;         // their gradients, whose memory serves every step
  std::optional<c10::ThreadPool> pool_;  // none when steps stay whole
};

}  // namespace polyseme
