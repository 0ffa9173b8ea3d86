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
  [[nodiscard]] int64_t longest() const;

 private:
  std::vector<int32_t> offsets_;
  at::Tensor deviceOffsets_;
  std::vector<int64_t> lengths_;
};

// Multi-head attention within each sequence of one batch. What its layers share is built once.
class Attention {
 public:
  // `biasByDistance`, if defined, is added to the scores. It is [heads, distances], by the key's
  // position minus the query's, with 0 in the middle.
  Attention(const Packing& tokens, at::Tensor biasByDistance, Backend backend);

  // The same keys with fewer queries, which stand at these positions of their sequences.
  [[nodiscard]] Attention withQueries(Packing queries, at::Tensor positions) const;

  // Each is [rows, heads, head width]. Returns [query rows, heads * head width].
  at::Tensor operator()(const at::Tensor& queries, const at::Tensor& keys,
                        const at::Tensor& values);

 private:
  // The row in each cell of a [sequences, longest] table, and the cell of each row.
  struct Padding {
    at::Tensor rows;
    at::Tensor cells;
  };

  at::Tensor withCpuKernel(const at::Tensor& queries, const at::Tensor& keys,
                           const at::Tensor& values);
  at::Tensor bySequence(const at::Tensor& queries, const at::Tensor& keys,
                        const at::Tensor& values);
  at::Tensor padded(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values);

  [[nodiscard]] Padding pad(const Packing& packing) const;
  const at::Tensor& biasByQuery();

  Backend backend_;
  Packing queries_, keys_;
  at::Tensor queryPositions_;  // undefined when every token is a query
  at::Tensor biasByDistance_;

  // Built on first use, by the methods that need them.
  at::Tensor biasByQuery_;  // [heads, query rows, longest keys]
  Padding queryPadding_, keyPadding_;
  at::Tensor mask_;  // [sequences, heads or 1, longest queries or 1, longest keys]
};

}  // namespace polyseme
