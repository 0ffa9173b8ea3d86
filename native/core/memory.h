#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace polyseme::core {

// Aligned to a cache line, and not cleared.
std::shared_ptr<std::byte> allocate(int64_t bytes);

struct Block {
  std::shared_ptr<std::byte> memory;
  int64_t bytes = 0;
};

// For what lives within a pass. A thread lends the same few blocks again and again, which keeps
// them in its cache, and allocates only when one proves too small.
std::shared_ptr<Block> borrow(int64_t bytes);

}  // namespace polyseme::core
