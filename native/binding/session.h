#pragma once

#include <napi.h>

#include "common/service.h"

namespace polyseme {

// Puts a network behind a scheduler. Returns { submit(batch), close() }; both closing and
// garbage collection free it, once the requests that it has accepted are answered.
Napi::Value openSession(Napi::Env env, std::shared_ptr<Service> service);

}  // namespace polyseme
