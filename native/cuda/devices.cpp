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
  Devices found;
  if (const auto error = cudaGetDeviceCount(&found.count); error != cudaSuccess) {
    cudaGetLastError();  // clears it
    return {.count = 0, .haveBf16 = false, .status = explain(error)};
  }
  found.haveBf16 = true;
  for (int device = 0; device < found.count; ++device) {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, device);
    found.haveBf16 = found.haveBf16 && properties.major >= 8;
    found.status += c10::str(device > 0 ? ", " : "", static_cast<const char*>(properties.name));
  }
  return found;
}

}  // namespace polyseme::cuda
