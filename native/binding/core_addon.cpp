// The addon over the int8 core. src/engine/core.ts describes its exports.
#include "binding/addon.h"
#include "binding/results.h"
#include "core/engines.h"
#include "core/ops.h"

namespace polyseme {
namespace {

Napi::Object exportAll(Napi::Env env, Napi::Object exports) {
  exportInference(env, exports);
  auto engines = Napi::Array::New(env);
  for (const auto* kernels : core::usableEngines()) engines[engines.Length()] = kernels->name;
  exports["engines"] = engines;
  return exports;
}

}  // namespace

OpenedNetwork openNetwork(const NetworkSpec& spec) {
  auto network = opened(core::openNetwork(spec), [] {});
  network.engine.sharesSteps = true;
  return network;
}

void returnDeviceMemory() {}

void startJobThread(int /*threads*/) {}

const char* messageOf(const std::exception& failure) { return failure.what(); }

NODE_API_MODULE(core, exportAll)

}  // namespace polyseme
