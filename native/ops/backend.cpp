#include "ops/backend.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <ATen/ops/_fused_dropout.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/empty.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/version.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "common/errors.h"
#include "ops/dropout.h"

namespace polyseme {
namespace {

Precision parsePrecision(const std::string& name) {
  if (name == "bf16") return Precision::Bf16;
  require(name == "fp32", "precision must be bf16 or fp32");
  return Precision::Fp32;
}

cuda::Devices findGpus() {
  if constexpr (cuda::kIsBuilt) return cuda::findDevices();
  return {.list = {}, .whyNone = "this build is for the CPU only"};
}

const cuda::Devices& gpus() {
  static const auto found = findGpus();
  return found;
}

bool hasCpuBf16() {
#if defined(__x86_64__)
  return static_cast<bool>(__builtin_cpu_supports("avx512bf16"));
#else
  return false;
#endif
}

template <typename T>
at::Tensor copyTo(at::Device device, const std::vector<T>& values) {
  const auto options = at::dtype<T>().pinned_memory(device.is_cuda());
  const auto tensor = at::empty({static_cast<int64_t>(values.size())}, options);
  std::ranges::copy(values, tensor.template data_ptr<T>());
  return tensor.to(device, /*non_blocking=*/true);
}

}  // namespace

Backend::Backend(const std::string& device, const std::string& precision)
    : device_(device), precision_(parsePrecision(precision)) {
  require(device_.is_cpu() || (device_.is_cuda() && device_.has_index() &&
                               device_.index() < std::ssize(gpus().list)),
          "device must be cpu, or cuda:N for a GPU that this build can use");
  // A GPU before Ampere has no bf16 products. fp32 gives the same answers to bf16's accuracy, so
  // such a GPU can still share a job with newer ones.
  if (isGpuBf16() && gpus().list.at(device_.index()).architecture < 80) {
    precision_ = Precision::Fp32;
  }
}

Backend Backend::forTraining(double dropout, uint64_t seed) const {
  require(dropout >= 0 && dropout < 1, "dropout must be at least 0 and under 1");
  auto generator = at::globalContext().defaultGenerator(device_).clone();
  generator.set_current_seed(seed);
  Backend training = *this;
  training.dropout_ = dropout;
  training.generator_ = std::move(generator);
  return training;
}

void Backend::joinThread() const {
  useThreads(1);  // a batch a core is faster than cores within each operation
  if (!device_.is_cuda()) return;
  // With a stream for each thread, one batch is copied while another is computed.
  const c10::impl::VirtualGuardImpl gpu(device_.type());
  gpu.setDevice(device_);
  gpu.synchronizeStream(gpu.getDefaultStream(device_));  // the weights were loaded on it
  gpu.exchangeStream(gpu.getStreamFromGlobalPool(device_));
}

at::Tensor Backend::toActivations(const at::Tensor& x) const {
  return isGpuBf16() ? x.to(at::kBFloat16) : x;
}

at::Tensor Backend::dropout(const at::Tensor& x) const {
  if (dropout_ == 0) return x;
  if (x.is_cpu()) return dropOutOnCpu(x, dropout_);
  return std::get<0>(at::_fused_dropout(x, 1 - dropout_, generator_));
}

uint64_t Backend::nextDropoutSeed() const {
  if (dropout_ == 0) return 0;
  auto generator = *generator_;  // a copy shares the state
  const auto offset = generator.get_offset();
  generator.set_offset(offset + 4);  // a CUDA generator counts in fours
  return std::rotl(generator.current_seed(), 32) + offset;
}

at::Tensor Backend::upload(const std::vector<int32_t>& values) const {
  return copyTo(device_, values);
}

at::Tensor Backend::upload(const std::vector<float>& values) const {
  return copyTo(device_, values);
}

at::Tensor Backend::means(const at::Tensor& x, const RowGroups& groups) const {
  constexpr int64_t kMean = 1;
  return std::get<0>(at::embedding_bag(x.to(at::kFloat), upload(groups.rows),
                                       upload(groups.offsets),
                                       /*scale_grad_by_freq=*/false, kMean, /*sparse=*/false,
                                       /*per_sample_weights=*/{}, /*include_last_offset=*/true));
}

Capabilities capabilities() {
  return {.libtorchVersion = TORCH_VERSION,
          .cpuInstructions = at::get_cpu_capability(),
          .cpuBf16 = hasCpuBf16(),
          .cudaBuilt = cuda::kIsBuilt,
          .gpus = gpus(),
          .libtorchConfig = gpus().list.empty() ? "" : at::show_config()};
}

void useThreads(int count) {
  static std::mutex mutex;  // the setter also writes process-wide state
  const std::scoped_lock lock(mutex);
  // A thread's first operation resets its count to the last that any thread set. Asking gets that
  // done now, and inside LibTorch, whose flag for it is not the one that its header gives us.
  at::get_num_threads();
  at::set_num_threads(count);
}

at::Tensor toPinnedHost(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor.contiguous();
  return at::empty(tensor.sizes(), at::dtype<float>().pinned_memory(true)).copy_(tensor);
}

std::vector<float> download(const at::Tensor& tensor) {
  const auto local = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  const auto* first = local.const_data_ptr<float>();
  return {first, first + local.numel()};
}

}  // namespace polyseme
