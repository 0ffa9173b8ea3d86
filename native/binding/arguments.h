#pragma once

#include "binding/fields.h"
#include "common/spec.h"

// The C++ side of the types in src/engine/addon.ts.
namespace polyseme {

TensorSource readTensorSource(const Fields& tensor);
NetworkSpec readNetworkSpec(const Fields& spec);
uint64_t readSeed(const Fields& options);
int readThreads(const Fields& options);

}  // namespace polyseme
