#pragma once

#include <ATen/core/Tensor.h>

#include "common/settings.h"
#include "forward/interfaces.h"
#include "ops/backend.h"
#include "runtime/weights.h"

namespace polyseme {

// Those that only LibTorch computes derive from these, and have a line in runtime/registry.cpp.
using Encoder = forward::Encoder<at::Tensor>;
using Head = forward::Head<at::Tensor>;

}  // namespace polyseme
