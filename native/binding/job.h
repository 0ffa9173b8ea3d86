#pragma once

#include "binding/results.h"
#include "common/progress.h"

namespace polyseme {

// Runs `work` on a thread of its own, not on libuv's small pool, which it could hold for minutes.
// Its tensor operations use `threads` threads. Returns { result: Promise, progress(), cancel() }.
Napi::Value startJob(Napi::Env env, int threads, std::function<MakeValue(const Progress&)> work);

}  // namespace polyseme
