#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <set>
#include <string>

#include "common/spec.h"

namespace polyseme {

using NamedTensors = std::map<std::string, at::Tensor>;

// Reads a tensor as fp32 on the CPU. `name` is for messages.
at::Tensor loadTensor(const TensorSource& source, const std::string& name);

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
  const TensorSources& sources_;
  at::Device device_;
  std::set<std::string> trainable_;
  NamedTensors parameters_;
};

}  // namespace polyseme
