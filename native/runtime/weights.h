#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace polyseme {

struct DamagedWeights : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where a tensor's numbers are. File formats are parsed in TypeScript, which is memory-safe; only
// the byte range comes here.
struct TensorSource {
  std::vector<int64_t> shape;
  std::vector<float> values;  // used when there is no path
  std::string path;
  std::string
      dtype;  // F32, F16, BF16, or I8 with a tensor <name>.scales that holds each row's scale
  int64_t byteOffset = 0;

  // Reads the tensor as fp32 on the CPU. `name` is for messages.
  [[nodiscard]] at::Tensor load(const std::string& name) const;
};

using TensorSources = std::map<std::string, TensorSource>;
using NamedTensors = std::map<std::string, at::Tensor>;

// Writes tensors end to end as F32, and says where each lies.
TensorSources writeTensors(const NamedTensors& tensors, const std::string& path);

// Hands each layer its tensors, and remembers those that training may change.
class Weights {
 public:
  Weights(const TensorSources& sources, at::Device device, std::set<std::string> trainable = {});

  at::Tensor take(const std::string& name, at::IntArrayRef shape);
  // The same, but a frozen I8 tensor stays int8, and its scales are left to the caller.
  at::Tensor takeUnscaled(const std::string& name, at::IntArrayRef shape);
  [[nodiscard]] bool has(const std::string& name) const { return sources_.contains(name); }
  [[nodiscard]] const NamedTensors& parameters() const { return parameters_; }

 private:
  [[nodiscard]] const TensorSource& find(const std::string& name, at::IntArrayRef shape) const;

  const TensorSources& sources_;
  at::Device device_;
  std::set<std::string> trainable_;
  NamedTensors parameters_;
};

}  // namespace polyseme
