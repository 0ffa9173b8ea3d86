#pragma once

#include <functional>

namespace polyseme {

// Long work reports the share that it has done, from 0 to 1. The callback throws to cancel it.
using Progress = std::function<void(double)>;

}  // namespace polyseme
