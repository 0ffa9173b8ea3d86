#include "core/engines.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace polyseme::core {

// core.cmake compiles kernels.cpp under these names.
extern const Kernels avx512Vnni, avxVnni, avx2, neonDotprod, baseline;

std::vector<const Kernels*> usableEngines() {
  std::vector<const Kernels*> engines;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
      engines.push_back(&avx512Vnni);
    }
#if !defined(__clang__) || __clang_major__ >= 19  // older ones cannot ask
    if (__builtin_cpu_supports("avxvnni")) engines.push_back(&avxVnni);
#endif
    engines.push_back(&avx2);
  }
#elif defined(__aarch64__) && defined(__linux__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) engines.push_back(&neonDotprod);
#endif
  engines.push_back(&baseline);  // on Apple's processors, it has the dot product too
  return engines;
}

}  // namespace polyseme::core
