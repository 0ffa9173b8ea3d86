#pragma once

#include <napi.h>

#include "runtime/network.h"
#include "runtime/scheduler.h"

namespace polyseme {

// Puts a network behind a scheduler. Returns { trySubmit(batch), close() }; both closing and
// garbage collection free it, once the requests that it has accepted are answered.
Napi::Value openSession(Napi::Env env, const std::shared_ptr<const Network>& network,
                        const SchedulerOptions& options);

}  // namespace polyseme
