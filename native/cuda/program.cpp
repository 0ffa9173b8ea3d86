#include "cuda/program.h"

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/util/ScopeExit.h>
#include <nvrtc.h>

static_assert(CUDART_VERSION >= 12080, "polyseme needs a LibTorch for CUDA 12.8 or later");

namespace polyseme::cuda {
namespace {

void check(nvrtcResult result) {
  TORCH_CHECK(result == NVRTC_SUCCESS, "NVRTC failed: ", nvrtcGetErrorString(result));
}

std::string architectureOf(int device) {
  int major = 0;
  int minor = 0;
  C10_CUDA_CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  C10_CUDA_CHECK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  TORCH_CHECK(major >= 8, "bf16 needs an Ampere GPU or a later one. Use fp32, or --device cpu.");
  return c10::str("sm_", major, minor);
}

std::string compile(const std::string& source, const std::string& architecture) {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "polyseme.cu", 0, nullptr, nullptr));
  const auto cleanUp = c10::make_scope_exit([&] { nvrtcDestroyProgram(&program); });

  const auto target = "--gpu-architecture=" + architecture;
  const std::array options{target.c_str(), "--std=c++17", "--use_fast_math"};
  size_t size = 0;
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    check(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check(nvrtcGetProgramLog(program, log.data()));
    TORCH_CHECK(false, "NVRTC cannot compile for ", architecture, ": ", log);
  }
  check(nvrtcGetCUBINSize(program, &size));
  std::string binary(size, '\0');
  check(nvrtcGetCUBIN(program, binary.data()));
  return binary;
}

}  // namespace

bool Program::takes(const at::Tensor& x) { return x.is_cuda() && x.scalar_type() == at::kBFloat16; }

void Program::launch(const Launch& launch, void* arguments) {
  const c10::cuda::CUDAGuard onDevice(launch.device);
  const auto [x, y, z] = launch.blocks;
  C10_CUDA_CHECK(cudaLaunchKernel(find(launch), dim3(x, y, z), dim3(32, launch.warpsPerBlock),
                                  &arguments, 0, c10::cuda::getCurrentCUDAStream()));
}

cudaKernel_t Program::find(const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  auto& library = libraries_[{launch.device.index(), launch.width}];
  if (library == nullptr) {
    const auto binary = compile(c10::str("constexpr int kWidth = ", launch.width, ";\n", source_),
                                architectureOf(launch.device.index()));
    C10_CUDA_CHECK(
        cudaLibraryLoadData(&library, binary.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  }
  auto& kernel = kernels_[{library, launch.kernel}];
  if (kernel == nullptr) C10_CUDA_CHECK(cudaLibraryGetKernel(&kernel, library, launch.kernel));
  return kernel;
}

}  // namespace polyseme::cuda
