#pragma once

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cuda/gpu.h"

namespace polyseme {

// glibc keeps what each thread freed in an arena of its own, where closed models would pile up.
inline void returnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  if constexpr (cuda::kIsBuilt) cuda::returnFreedMemory();
}

}  // namespace polyseme
