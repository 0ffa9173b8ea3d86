#include "core/rows.h"

#include <algorithm>

namespace polyseme::core {

Rows::Rows(int64_t rowCount, int64_t rowWidth, Form form) {
  count = rowCount;
  width = rowWidth;
  // Attention may overrun a row by two vectors. An odd number of cache lines also spreads the rows
  // over the whole cache.
  stride = padded(width) + 48;
  constexpr int64_t kWidestLevel = 2;
  const auto valueBytes = (form & kValues) != 0 ? count * stride * int64_t{sizeof(float)} : 0;
  const auto levelBytes = (form & kLevels) != 0 ? count * stride * kWidestLevel : 0;
  block_ = borrow(valueBytes + levelBytes + (count * int64_t{sizeof(Quantisation)}));
  auto* memory = block_->memory.get();
  if ((form & kValues) != 0) values = reinterpret_cast<float*>(memory);
  if ((form & kLevels) != 0) levels = memory + valueBytes;
  quantisations = reinterpret_cast<Quantisation*>(memory + valueBytes + levelBytes);
}

Rows Rows::zeros(int64_t count, int64_t width) {
  Rows result(count, width, kValues);
  std::fill_n(result.values, count * result.stride, 0.0F);
  return result;
}

RowsView Rows::slice(int64_t first, int64_t rows, const Kernels& kernels) const {
  return {.values = values != nullptr ? row(first) : nullptr,
          .levels = levels != nullptr ? levels + (first * stride * kernels.levelBytes) : nullptr,
          .quantisations = quantisations + first,
          .count = rows,
          .width = width,
          .stride = stride};
}

Rows Rows::columns(int64_t first, int64_t columnCount) const {
  auto result = *this;
  result.values += first;
  result.width = columnCount;
  return result;
}

}  // namespace polyseme::core
