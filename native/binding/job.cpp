#include "binding/job.h"

#include <atomic>
#include <thread>

#include "binding/addon.h"
#include "binding/mailbox.h"

namespace polyseme {
namespace {

struct Job {
  std::atomic<double> done = 0;
  std::atomic<bool> isCancelled = false;
  std::thread thread;
};

}  // namespace

Napi::Value startJob(Napi::Env env, int threads, std::function<MakeValue(const Progress&)> work) {
  const auto job = std::make_shared<Job>();
  const auto promise = Napi::Promise::Deferred::New(env);
  const auto mailbox = Mailbox::open(env, [job] {
    job->isCancelled = true;
    if (job->thread.joinable()) job->thread.join();
  });
  const Progress progress = [job](double done) {
    job->done = done;
    if (job->isCancelled) throw std::runtime_error("The work was cancelled.");
  };

  try {
    job->thread = std::thread([=, work = std::move(work)] {
      MakeValue makeValue;
      std::exception_ptr error;
      try {
        startJobThread(threads);
        makeValue = work(progress);
      } catch (...) {
        error = std::current_exception();
      }
      mailbox->post([=, makeValue = std::move(makeValue)] {
        mailbox->close();
        settle(promise, error, makeValue);
      });
    });
  } catch (...) {
    mailbox->close();
    throw;
  }

  auto handle = Napi::Object::New(env);
  handle["result"] = promise.Promise();
  handle["progress"] = toFunction(env, [job](const Napi::CallbackInfo& call) {
    return Napi::Number::New(call.Env(), job->done);
  });
  handle["cancel"] = toFunction(env, [job](const Napi::CallbackInfo& call) {
    job->isCancelled = true;
    return call.Env().Undefined();
  });
  return handle;
}

}  // namespace polyseme
