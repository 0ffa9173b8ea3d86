#include "binding/addon.h"

#include "binding/arguments.h"
#include "binding/job.h"
#include "binding/mailbox.h"
#include "binding/session.h"

namespace polyseme {
namespace {

Napi::Value openService(const Napi::CallbackInfo& call) {
  const Fields options(call[1], "options");
  const SchedulerOptions scheduling{.threads = readThreads(options),
                                    .maxBatchTokens = options.count("maxBatchTokens")};
  const auto name = options.has("sharedAs") ? options.string("sharedAs") : "";
  return startJob(call.Env(), 1,
                  [=, spec = readNetworkSpec({call[0], "spec"})](const Progress&) -> MakeValue {
                    return [service = Service::open(spec, scheduling, name)](Napi::Env env) {
                      return openSession(env, service);
                    };
                  });
}

Napi::Value stopAllThreads(const Napi::CallbackInfo& call) {
  Mailbox::stopAllThreads();
  return call.Env().Undefined();
}

}  // namespace

void exportInference(Napi::Env env, Napi::Object exports) {
  exports["openNetwork"] = toFunction(env, openService);
  exports["stopAllThreads"] = toFunction(env, stopAllThreads);
}

}  // namespace polyseme
