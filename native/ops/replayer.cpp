#include "ops/replayer.h"

#include <ATen/ops/constant_pad_nd.h>

#include <algorithm>
#include <bit>

namespace polyseme {
namespace {

constexpr int64_t kMaxRows = 512;
constexpr size_t kMinRows = 32;

}  // namespace

Replayer::Replayer(Backend backend) : backend_(std::move(backend)) {
  if constexpr (cuda::kIsBuilt) replay_ = cuda::makeReplay();
}

bool Replayer::suits(const at::Tensor& x, int64_t headWidth) const {
  if constexpr (cuda::kIsBuilt) {
    // Only the attention kernel reads the sequences' lengths on the GPU, where a replay can see
    // them.
    return x.is_inference() && x.size(0) <= kMaxRows && cuda::canAttend(x, headWidth);
  }
  return false;
}

at::Tensor Replayer::run(const at::Tensor& x, std::vector<int32_t> offsets,
                         const Layers& layers) const {
  const auto rows = std::bit_ceil(std::max<size_t>(x.size(0), kMinRows));
  const auto padded = at::constant_pad_nd(x, {0, 0, 0, static_cast<int64_t>(rows) - x.size(0)});
  // The added sequences are empty.
  offsets.resize(std::bit_ceil(std::max(offsets.size() - 1, rows / 16)) + 1, offsets.back());
  const Packing tokens(std::move(offsets), backend_);
  return replay_({padded, tokens.deviceOffsets()}, [&] { return layers(padded, tokens); });
}

}  // namespace polyseme
