#pragma once

#include "core/kernels.h"
#include "core/memory.h"

namespace polyseme::core {

// The core's tensor: [count, width] in borrowed memory, which copies share.
class Rows : public RowsView {
 public:
  enum Form : uint8_t { kValues = 1, kLevels = 2, kBoth = 3 };

  Rows(int64_t count, int64_t width, Form form);  // not cleared
  static Rows zeros(int64_t count, int64_t width);

  [[nodiscard]] float* row(int64_t index) const { return values + (index * stride); }
  [[nodiscard]] RowsView slice(int64_t first, int64_t rows, const Kernels& kernels) const;
  // The values of some neighbouring columns.
  [[nodiscard]] Rows columns(int64_t first, int64_t columnCount) const;

 private:
  std::shared_ptr<Block> block_;
};

}  // namespace polyseme::core
