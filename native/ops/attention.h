#pragma once

#include <vector>

#include "ops/backend.h"

namespace polyseme {

// How the rows of a packed tensor divide into sequences.
class Packing {
 public:
  Packing(std::vector<int32_t> offsets, const Backend& backend);

  [[nodiscard]] const std::vector<int32_t>& offsets() const { return offsets_; }
  [[nodiscard]] const at::Tensor& deviceOffsets() const { return deviceOffsets_; }
  [[nodiscard]] const std::vector<int64_t>& lengths() const { return lengths_; }

 private:
  std::vector<int32_t> offsets_;
  at::Tensor deviceOffsets_;
  std::vector<int64_t> lengths_;
};

struct Attention {
  at::Tensor queries;  // [query rows, heads, head width]; there may be fewer queries than keys
  at::Tensor keys;     // [key rows, heads, head width]
  at::Tensor values;   // as the keys
  at::Tensor bias;     // [heads, query rows, longest sequence], added to the scores; optional
  const Packing& queryPacking;
  const Packing& keyPacking;
};

// Multi-head attention within each sequence. Returns [query rows, heads * head width].
at::Tensor attend(const Attention& in);

}  // namespace polyseme
