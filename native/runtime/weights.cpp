#include "runtime/weights.h"

#include <ATen/ops/empty.h>
#include <c10/util/StringUtil.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "cuda/gpu.h"
#include "runtime/finish_writing.h"

namespace polyseme {
namespace {

// As a double, so that a hostile shape cannot overflow.
double elementCount(const std::vector<int64_t>& shape) {
  double count = 1;
  for (const auto size : shape) count *= static_cast<double>(size);
  return count;
}

at::Tensor readFromFile(const TensorSource& source, const std::string& name) {
  static const std::map<std::string, at::ScalarType> dtypes{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I8", at::kChar}};
  const auto dtype = dtypes.find(source.dtype);
  if (dtype == dtypes.end()) {
    throw DamagedWeights(c10::str(source.path, ": tensor ", name, " is of type ", source.dtype,
                                  "; expected F32, F16, BF16 or I8."));
  }
  const double end = static_cast<double>(source.byteOffset) +
                     (elementCount(source.shape) * static_cast<double>(elementSize(dtype->second)));
  if (end > static_cast<double>(std::filesystem::file_size(source.path))) {
    throw DamagedWeights(c10::str(source.path, ": the file ends inside tensor ", name, "."));
  }
  const auto tensor = at::empty(source.shape, dtype->second);
  std::ifstream file(source.path, std::ios::binary);
  file.seekg(source.byteOffset);
  file.read(static_cast<char*>(tensor.data_ptr()), static_cast<std::streamsize>(tensor.nbytes()));
  if (!file) throw DamagedWeights(c10::str(source.path, ": cannot read tensor ", name, "."));
  return tensor;
}

at::Tensor copyFromMemory(const TensorSource& source, const std::string& name) {
  if (elementCount(source.shape) != static_cast<double>(source.values.size())) {
    throw DamagedWeights(c10::str("Tensor ", name, " has values that do not fill its shape."));
  }
  auto tensor = at::empty(source.shape, at::kFloat);
  std::ranges::copy(source.values, tensor.data_ptr<float>());
  return tensor;
}

}  // namespace

at::Tensor TensorSource::load(const std::string& name) const {
  auto tensor =
      path.empty() ? copyFromMemory(*this, name) : readFromFile(*this, name).to(at::kFloat);
  if (!std::isfinite(tensor.sum().item<float>())) {
    throw DamagedWeights(c10::str(path, ": tensor ", name, " holds NaN or infinity."));
  }
  return tensor;
}

TensorSources writeTensors(const NamedTensors& tensors, const std::string& path) {
  TensorSources places;
  std::ofstream file(path, std::ios::binary);
  for (const auto& [name, tensor] : tensors) {
    const auto local = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
    places[name] = {.shape = local.sizes().vec(),
                    .values = {},
                    .path = path,
                    .dtype = "F32",
                    .byteOffset = file.tellp()};
    file.write(static_cast<const char*>(local.const_data_ptr()),
               static_cast<std::streamsize>(local.nbytes()));
  }
  finishWriting(file, path);
  return places;
}

Weights::Weights(const TensorSources& sources, at::Device device, std::set<std::string> trainable)
    : sources_(sources), device_(device), trainable_(std::move(trainable)) {
  // A weight that landed in a large cached block would keep the whole block from being freed.
  if constexpr (cuda::kIsBuilt) cuda::returnFreedMemory();
}

const TensorSource& Weights::find(const std::string& name, at::IntArrayRef shape) const {
  const auto found = sources_.find(name);
  if (found == sources_.end()) {
    const auto path = sources_.empty() ? "" : sources_.begin()->second.path;
    throw DamagedWeights(c10::str(path, ": tensor ", name, " is missing."));
  }
  const auto& source = found->second;
  if (!shape.equals(source.shape)) {
    throw DamagedWeights(c10::str(source.path, ": tensor ", name, " has shape ",
                                  at::IntArrayRef(source.shape), "; expected ", shape, "."));
  }
  return source;
}

at::Tensor Weights::takeUnscaled(const std::string& name, at::IntArrayRef shape) {
  const auto& source = find(name, shape);
  if (source.dtype != "I8" || trainable_.contains(name)) return take(name, shape);
  return readFromFile(source, name).to(device_);
}

at::Tensor Weights::take(const std::string& name, at::IntArrayRef shape) {
  const auto& source = find(name, shape);
  auto tensor = source.load(name).to(device_);
  if (source.dtype == "I8" && shape.size() == 2) {
    tensor.mul_(take(name + ".scales", {shape[0]}).unsqueeze(1));
  }
  if (trainable_.contains(name)) parameters_[name] = tensor.requires_grad_();
  return tensor;
}

}  // namespace polyseme
