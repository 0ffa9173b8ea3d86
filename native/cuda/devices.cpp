#include <c10/util/StringUtil.h>
#include <cuda_runtime_api.h>

#include "cuda/gpu.h"

namespace polyseme::cuda {
namespace {

std::string dotted(int version) { return c10::str(version / 1000, '.', version % 1000 / 10); }

std::string explain(cudaError_t error) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (error == cudaErrorInsufficientDriver) {
    return c10::str("the NVIDIA driver is for CUDA ", dotted(driver), ", and this LibTorch needs ",
                    dotted(CUDART_VERSION));
  }
  return c10::str("the NVIDIA driver says \"", cudaGetErrorString(error), '"');
}

}  // namespace

Devices findDevices() {
  int count = 0;
  auto error = cudaGetDeviceCount(&count);
  Devices found;
  for (int device = 0; error == cudaSuccess && device < count; ++device) {
    cudaDeviceProp properties{};
    error = cudaGetDeviceProperties(&properties, device);
    found.list.push_back({.name = static_cast<const char*>(properties.name),
                          .architecture = (10 * properties.major) + properties.minor});
  }
  if (error != cudaSuccess) {
    cudaGetLastError();  // clears it
    return {.list = {}, .whyNone = explain(error)};
  }
  return found;
}

}  // namespace polyseme::cuda
