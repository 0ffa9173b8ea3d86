#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <optional>
#include <string>
#include <vector>

#include "common/row_groups.h"
#include "cuda/gpu.h"

namespace polyseme {

enum class Precision : uint8_t { Bf16, Fp32 };

// Where and how a network computes. Layers pass it on to the ops, which alone look inside.
class Backend {
 public:
  // Throws when this build or machine has no such device.
  Backend(const std::string& device, const std::string& precision);

  // The same backend for training, with dropout drawn from a generator of its own.
  [[nodiscard]] Backend forTraining(double dropout, uint64_t seed) const;

  // Restarts a GPU's dropout in this backend and all its copies. For a CPU's, see dropout.h.
  void reseed(uint64_t seed) { generator_->set_current_seed(seed); }

  [[nodiscard]] at::Device device() const { return device_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool isGpuBf16() const {
    return device_.is_cuda() && precision_ == Precision::Bf16;
  }
  [[nodiscard]] double dropoutRate() const { return dropout_; }

  // Sets the calling thread up to compute batches beside other such threads.
  void joinThread() const;

  // On a GPU, bf16 also holds what passes between the layers, as memory sets the pace there.
  [[nodiscard]] at::Tensor toActivations(const at::Tensor& x) const;
  [[nodiscard]] at::Tensor dropout(const at::Tensor& x) const;
  // For a kernel that draws its own dropout mask.
  [[nodiscard]] uint64_t nextDropoutSeed() const;
  [[nodiscard]] at::Tensor upload(const std::vector<int32_t>& values) const;
  [[nodiscard]] at::Tensor upload(const std::vector<float>& values) const;
  [[nodiscard]] at::Tensor select(const at::Tensor& x, const std::vector<int32_t>& rows) const {
    return x.index_select(0, upload(rows));
  }
  // The mean of each group: [rows, width] to [groups, width], in fp32.
  [[nodiscard]] at::Tensor means(const at::Tensor& x, const RowGroups& groups) const;

 private:
  at::Device device_;
  Precision precision_;
  double dropout_ = 0;
  std::optional<at::Generator> generator_;
};

struct Capabilities {
  std::string libtorchVersion;
  std::string cpuInstructions;
  bool cpuBf16 = false;
  bool cudaBuilt = false;
  cuda::Devices gpus;
  std::string libtorchConfig;  // names the GPUs that LibTorch has code for; empty without a GPU
};

Capabilities capabilities();

// Sets how many threads each operation that the calling thread starts may use.
void useThreads(int count);

// A GPU writes to pinned memory by itself, several times faster and beside its other work.
at::Tensor toPinnedHost(const at::Tensor& tensor);
std::vector<float> download(const at::Tensor& tensor);

}  // namespace polyseme
