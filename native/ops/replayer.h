#pragma once

#include "cuda/gpu.h"
#include "ops/attention.h"

namespace polyseme {

// On a GPU, a small batch takes longer to launch than to compute. This pads it to one of a few
// shapes, and replays the launches that were recorded for that shape.
class Replayer {
 public:
  // From [rows, width] to as many rows. It may mix the rows only by Attention.
  using Layers = std::function<at::Tensor(const at::Tensor& x, const Packing& tokens)>;

  explicit Replayer(Backend backend);

  [[nodiscard]] bool suits(const at::Tensor& x, int64_t headWidth) const;
  // The result has spare rows at its end, and is good until the thread's next call.
  [[nodiscard]] at::Tensor run(const at::Tensor& x, std::vector<int32_t> offsets,
                               const Layers& layers) const;

 private:
  Backend backend_;
  cuda::Replay replay_;
};

}  // namespace polyseme
