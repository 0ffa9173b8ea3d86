#include "runtime/weights.h"

#include <ATen/ops/empty.h>

#include <cmath>
#include <fstream>

#include "common/errors.h"
#include "cuda/gpu.h"
#include "runtime/finish_writing.h"

namespace polyseme {
namespace {

at::Tensor readAsStored(const TensorReader& reader, const Shape& shape) {
  static const std::map<std::string, at::ScalarType> dtypes{
      {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}, {"I8", at::kChar}};
  const auto tensor = at::empty(shape, dtypes.at(reader.dtype()));
  reader.read(0, reader.size(), tensor.data_ptr());
  return tensor;
}

}  // namespace

at::Tensor loadTensor(const TensorSource& source, const std::string& name) {
  const TensorReader reader(source, name);
  auto tensor = readAsStored(reader, source.shape).to(at::kFloat);
  if (!std::isfinite(tensor.sum().item<float>())) reader.reportNotFinite();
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

at::Tensor Weights::takeUnscaled(const std::string& name, at::IntArrayRef shape) {
  const auto& source = findTensor(sources_, name, shape.vec());
  if (source.dtype != "I8" || trainable_.contains(name)) return take(name, shape);
  return readAsStored({source, name}, source.shape).to(device_);
}

at::Tensor Weights::take(const std::string& name, at::IntArrayRef shape) {
  const auto& source = findTensor(sources_, name, shape.vec());
  auto tensor = loadTensor(source, name).to(device_);
  if (source.dtype == "I8" && shape.size() == 2) {
    tensor.mul_(take(name + ".scales", {shape[0]}).unsqueeze(1));
  }
  if (trainable_.contains(name)) parameters_[name] = tensor.requires_grad_();
  return tensor;
}

}  // namespace polyseme
