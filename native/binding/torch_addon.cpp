// The addon over LibTorch. src/engine/addon.ts describes its exports.
#include "binding/addon.h"
#include "binding/arguments.h"
#include "binding/job.h"
#include "binding/training.h"
#include "ops/torch_ops.h"
#include "word2vec/neighbours.h"
#include "word2vec/word2vec.h"

namespace polyseme {
namespace {

Napi::Value describeMachine(const Napi::CallbackInfo& call) {
  const auto found = capabilities();
  auto result = Napi::Object::New(call.Env());
  result["libtorchVersion"] = found.libtorchVersion;
  result["cpuInstructions"] = found.cpuInstructions;
  result["cpuBf16"] = found.cpuBf16;
  result["cudaBuilt"] = found.cudaBuilt;
  result["cudaDevices"] = found.gpus.list.size();
  result["cudaStatus"] = found.gpus.whyNone;
  result["libtorchConfig"] = found.libtorchConfig;
  auto gpus = Napi::Array::New(call.Env());
  for (const auto& [name, architecture] : found.gpus.list) {
    auto gpu = Napi::Object::New(call.Env());
    gpu["name"] = name;
    gpu["architecture"] = architecture;
    gpus[gpus.Length()] = gpu;
  }
  result["gpus"] = gpus;
  return result;
}

Word2vecOptions readWord2vecOptions(const Fields& options) {
  return {.corpusPath = options.string("corpusPath"),
          .outputPath = options.string("outputPath"),
          .counts = options.int32Array("counts"),
          .dimensions = options.count("dimensions"),
          .window = options.count("window"),
          .negatives = options.count("negatives"),
          .epochs = options.count("epochs"),
          .threads = readThreads(options),
          .seed = readSeed(options)};
}

Napi::Value word2vec(const Napi::CallbackInfo& call) {
  return startJob(
      call.Env(), 1,
      [options = readWord2vecOptions({call[0], "options"})](const Progress& progress) -> MakeValue {
        trainWord2vec(options, progress);
        return [](Napi::Env env) { return env.Undefined(); };
      });
}

Napi::Value neighbours(const Napi::CallbackInfo& call) {
  const Fields options(call[0], "options");
  return startJob(
      call.Env(), readThreads(options),
      [vectors = readTensorSource(options.object("vectors")),
       queries = options.int32Array("queries"),
       count = options.count("count")](const Progress& progress) -> MakeValue {
        return [found = nearestNeighbours(vectors, queries, count, progress)](Napi::Env env) {
          auto result = Napi::Object::New(env);
          result["rows"] = toTypedArray(env, found.rows);
          result["cosines"] = toTypedArray(env, found.cosines);
          return result;
        };
      });
}

Napi::Object exportAll(Napi::Env env, Napi::Object exports) {
  exportInference(env, exports);
  exports["capabilities"] = toFunction(env, describeMachine);
  exports["openTrainer"] = toFunction(env, openTrainer);
  exports["gradients"] = toFunction(env, gradients);
  exports["word2vec"] = toFunction(env, word2vec);
  exports["neighbours"] = toFunction(env, neighbours);
  return exports;
}

}  // namespace

OpenedNetwork openNetwork(const NetworkSpec& spec) {
  const Backend backend(spec.device, spec.precision);
  Weights weights(spec.tensors, backend.device());
  return opened(std::make_shared<const Network>(spec, weights, backend),
                [backend] { backend.joinThread(); });
}

void returnDeviceMemory() {
  if constexpr (cuda::kIsBuilt) cuda::returnFreedMemory();
}

void startJobThread(int threads) { useThreads(threads); }

const char* messageOf(const std::exception& failure) {
  const auto* withBacktrace = dynamic_cast<const c10::Error*>(&failure);
  return withBacktrace != nullptr ? withBacktrace->what_without_backtrace() : failure.what();
}

NODE_API_MODULE(polyseme, exportAll)

}  // namespace polyseme
