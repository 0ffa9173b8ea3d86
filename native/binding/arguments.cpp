#include "binding/arguments.h"

#include "common/errors.h"

namespace polyseme {

TensorSource readTensorSource(const Fields& tensor) {
  TensorSource source;
  source.shape = tensor.counts("shape");
  if (tensor.has("values")) {
    source.values = tensor.float32Array("values");
  } else {
    source.path = tensor.string("path");
    require(!source.path.empty(), "path must name a file");
    source.dtype = tensor.string("dtype");
    source.byteOffset = tensor.count("byteOffset", int64_t{1} << 53);
  }
  return source;
}

NetworkSpec readNetworkSpec(const Fields& spec) {
  NetworkSpec result{.encoder = spec.object("encoder").toSettings(),
                     .rank = spec.has("rank") ? spec.count("rank") : 0,
                     .head = {},
                     .tensors = {},
                     .device = spec.string("device"),
                     .precision = spec.string("precision"),
                     .engine = spec.has("engine") ? spec.string("engine") : ""};
  if (spec.has("head")) result.head = spec.object("head").toSettings();
  const auto tensors = spec.object("tensors");
  for (const auto& name : tensors.keys()) {
    result.tensors[name] = readTensorSource(tensors.object(name));
  }
  return result;
}

uint64_t readSeed(const Fields& options) { return options.count("seed", UINT32_MAX); }

int readThreads(const Fields& options) {
  const auto threads = options.count("threads", 1024);
  require(threads > 0, "threads must be 1 or more");
  return static_cast<int>(threads);
}

}  // namespace polyseme
