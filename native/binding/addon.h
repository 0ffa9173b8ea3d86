#pragma once

#include <napi.h>

#include "common/service.h"

// What the two addons share.
namespace polyseme {

// Adds openNetwork and stopAllThreads.
void exportInference(Napi::Env env, Napi::Object exports);

// Each addon defines these, and those of common/service.h.
void startJobThread(int threads);
const char* messageOf(const std::exception& failure);

}  // namespace polyseme
