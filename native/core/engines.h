#pragma once

#include <vector>

#include "core/kernels.h"

namespace polyseme::core {

// The kernels that this CPU can run, fastest first.
std::vector<const Kernels*> usableEngines();

}  // namespace polyseme::core
