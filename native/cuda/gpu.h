#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

// What only a CUDA build has. Call it under `if constexpr (cuda::kIsBuilt)`.
namespace polyseme::cuda {

inline constexpr bool kIsBuilt = POLYSEME_CUDA;

struct Device {
  std::string name;
  int architecture = 0;  // the compute capability times 10, as in sm_75
};
struct Devices {
  std::vector<Device> list;  // by index
  std::string whyNone;
};
Devices findDevices();

// ops/attention.h explains these. The last two are optional.
struct Sequences {
  at::Tensor queryOffsets;
  at::Tensor keyOffsets;
  at::Tensor queryPositions;
  at::Tensor biasByDistance;  // gets no gradient
};

// [rows, heads, head width] to [query rows, heads * head width].
bool canAttend(const at::Tensor& x, int64_t headWidth);
at::Tensor attend(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values,
                  const Sequences& sequences);

struct NormaliseOptions {
  double epsilon;
  double dropout;
  uint64_t seed;
};

// layerNorm(residual + dropout(x)), on [rows, width].
bool canNormalise(const at::Tensor& x);
at::Tensor addAndNormalise(const at::Tensor& x, const at::Tensor& residual, const at::Tensor& gain,
                           const at::Tensor& bias, const NormaliseOptions& options);

// Runs `compute` as a CUDA graph: one launch in place of hundreds. A thread records it once for
// each shape of the inputs. It must read nothing else that changes, and draw no random number. The
// result is good until the thread's next call.
using Replay = std::function<at::Tensor(const std::vector<at::Tensor>& inputs,
                                        const std::function<at::Tensor()>& compute)>;
Replay makeReplay();

// LibTorch keeps freed GPU memory for itself until it is told otherwise.
void returnFreedMemory();

}  // namespace polyseme::cuda
