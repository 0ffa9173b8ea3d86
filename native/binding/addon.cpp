// The addon's exports. src/engine/addon.ts describes them.
#include "binding/arguments.h"
#include "binding/job.h"
#include "binding/mailbox.h"
#include "binding/session.h"
#include "binding/training.h"
#include "word2vec/neighbours.h"

namespace polyseme {
namespace {

Napi::Value describeMachine(const Napi::CallbackInfo& call) {
  const auto found = capabilities();
  auto result = Napi::Object::New(call.Env());
  result["libtorchVersion"] = found.libtorchVersion;
  result["cpuInstructions"] = found.cpuInstructions;
  result["cpuInt8"] = found.cpuInt8;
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

Napi::Value openNetwork(const Napi::CallbackInfo& call) {
  const Fields options(call[1], "options");
  return startJob(
      call.Env(), 1,
      [spec = readNetworkSpec({call[0], "spec"}), scheduling = readSchedulerOptions(options),
       name = options.has("sharedAs") ? options.string("sharedAs")
                                      : ""](const Progress&) -> MakeValue {
        return [service = Service::open(spec, scheduling, name)](Napi::Env env) {
          return openSession(env, service);
        };
      });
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

Napi::Value stopAllThreads(const Napi::CallbackInfo& call) {
  Mailbox::stopAllThreads();
  return call.Env().Undefined();
}

Napi::Object exportAll(Napi::Env env, Napi::Object exports) {
  exports["capabilities"] = toFunction(env, describeMachine);
  exports["openNetwork"] = toFunction(env, openNetwork);
  exports["openTrainer"] = toFunction(env, openTrainer);
  exports["gradients"] = toFunction(env, gradients);
  exports["word2vec"] = toFunction(env, word2vec);
  exports["neighbours"] = toFunction(env, neighbours);
  exports["stopAllThreads"] = toFunction(env, stopAllThreads);
  return exports;
}

}  // namespace

NODE_API_MODULE(polyseme, exportAll)

}  // namespace polyseme
