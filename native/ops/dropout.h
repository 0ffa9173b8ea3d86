#pragma once

#include <ATen/core/Tensor.h>

namespace polyseme {

// Each thread draws a CPU's dropout from a stream of its own, so that threads which share a network
// cannot change each other's results.
void seedCpuDropout(uint64_t seed);

// Returns fp32.
at::Tensor dropOutOnCpu(const at::Tensor& x, double rate);

}  // namespace polyseme
