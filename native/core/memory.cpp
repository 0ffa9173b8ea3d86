#include "core/memory.h"

#include <algorithm>
#include <new>
#include <vector>

#include "common/errors.h"

namespace polyseme::core {
namespace {

// AddressSanitizer must see where each block ends.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

using Blocks = std::vector<std::shared_ptr<Block>>;

}  // namespace

std::shared_ptr<std::byte> allocate(int64_t bytes) {
  require(bytes < PTRDIFF_MAX / 2, "a tensor is too large for this engine");
  constexpr std::align_val_t kCacheLine{64};
  return {static_cast<std::byte*>(operator new(bytes, kCacheLine)),
          [](std::byte* memory) { operator delete(memory, kCacheLine); }};
}

std::shared_ptr<Block> borrow(int64_t bytes) {
#ifdef __wasm__
  static Blocks blocks;  // an instance has one thread
#else
  thread_local Blocks blocks;
#endif
  const auto found = std::ranges::find(blocks, 1, &std::shared_ptr<Block>::use_count);
  const auto block =
      found != blocks.end() ? *found : blocks.emplace_back(std::make_shared<Block>());
  if (kIsSanitized || block->bytes < bytes) {
    const auto ample = kIsSanitized ? bytes : bytes + (bytes / 4);
    *block = {.memory = allocate(ample), .bytes = ample};
  }
  return block;
}

}  // namespace polyseme::core
