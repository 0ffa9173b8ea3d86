#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <map>
#include <mutex>
#include <string>

struct CUkern_st;
struct CUlib_st;

namespace polyseme::cuda {

struct Launch {
  const char* kernel;
  int64_t width;
  c10::Device device;
  std::array<int64_t, 3> blocks;
  int64_t warpsPerBlock;  // a warp's lanes lie along x, and the warps along y
};

// A .cu file. NVRTC compiles it on first use for each GPU and value of kWidth, so building polyseme
// needs no CUDA compiler, and the kernels' loops have fixed lengths.
class Program {
 public:
  explicit Program(const char* source) : source_(source) {}

  static bool takes(const at::Tensor& x);

  // Queues a kernel of one parameter on the thread's stream.
  void launch(const Launch& launch, void* arguments);

 private:
  CUkern_st* find(const Launch& launch);

  const char* source_;
  std::mutex mutex_;
  std::map<std::pair<int, int64_t>, CUlib_st*> libraries_;
  std::map<std::pair<CUlib_st*, std::string>, CUkern_st*> kernels_;
};

}  // namespace polyseme::cuda
