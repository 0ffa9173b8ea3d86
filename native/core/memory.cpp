#include "core/memory.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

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

#ifdef __wasm__
#define PER_THREAD static  // an instance has one thread
#else
#define PER_THREAD thread_local
#endif

constexpr int64_t kLine = 64;

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
constexpr int64_t kHugePage = 2 << 20;

Block reserve(int64_t bytes) {
  const auto wanted = (std::max(bytes, 4 * kHugePage) + kHugePage - 1) & -kHugePage;
  size_t mapped = wanted + kHugePage;  // pages that are never touched cost nothing
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const auto unmap = [start, mapped](std::byte*) { munmap(start, mapped); };
  std::align(kHugePage, wanted, start, mapped);
  madvise(start, wanted, MADV_HUGEPAGE);
  return {.memory = {static_cast<std::byte*>(start), unmap}, .bytes = wanted};
}
#else
Block reserve(int64_t bytes) {
  constexpr std::align_val_t kAligned{kLine};
  return {.memory = {static_cast<std::byte*>(operator new(bytes, kAligned)),
                     [](std::byte* memory) { operator delete(memory, kAligned); }},
          .bytes = bytes};
}
#endif

}  // namespace

std::shared_ptr<std::byte> allocate(int64_t bytes) {
  require(bytes < PTRDIFF_MAX / 2, "a tensor is too large for this engine");
  PER_THREAD Block rest;
  bytes = (bytes + kLine - 1) & -kLine;
  if (rest.bytes <= bytes) rest = reserve(bytes);
  auto memory = rest.memory;
  rest = {.memory = {memory, memory.get() + bytes}, .bytes = rest.bytes - bytes};
  if (rest.bytes == 0) rest = {};
  return memory;
}

std::shared_ptr<Block> borrow(int64_t bytes) {
  PER_THREAD std::vector<std::shared_ptr<Block>> blocks;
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
