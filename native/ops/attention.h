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

// What MPNet adds to a score for the distance from the query to the key. By default there is none.
class DistanceBias {
 public:
  DistanceBias() = default;
  // `bucketBiases` is [buckets, heads].
  DistanceBias(at::Tensor bucketBiases, int64_t heads, const std::vector<int32_t>& bucketOfDistance,
               const Backend& backend);

  // [heads, distances], by the key's position minus the query's, with 0 in the middle.
  [[nodiscard]] at::Tensor byDistance() const;

 private:
  at::Tensor bucketBiases_, bucketOfDistance_;
};

// Multi-head attention within each sequence of one batch. What its layers share is built once.
class Attention {
 public:
  Attention(const Packing& tokens, int64_t heads, const DistanceBias& bias, Backend backend);

  // The same keys with fewer queries, which stand at these positions of their sequences.
  [[nodiscard]] Attention withQueries(Packing queries, const std::vector<int32_t>& positions) const;

  // Each is [rows, heads * head width], as is the result.
  at::Tensor operator()(const at::Tensor& queryRows, const at::Tensor& keyRows,
                        const at::Tensor& valueRows);

 private:
  // The row in each cell of a [sequences, longest] table, and the cell of each row.
  struct Padding {
    at::Tensor rows;
    at::Tensor cells;
  };

  // These take [rows, heads, head width].
  at::Tensor withCpuKernel(const at::Tensor& queries, const at::Tensor& keys,
                           const at::Tensor& values);
  at::Tensor bySequence(const at::Tensor& queries, const at::Tensor& keys,
                        const at::Tensor& values);
  at::Tensor padded(const at::Tensor& queries, const at::Tensor& keys, const at::Tensor& values);

  [[nodiscard]] Padding pad(const Packing& packing) const;
  const at::Tensor& biasByQuery();

  Backend backend_;
  int64_t heads_;
  Packing queries_, keys_;
  at::Tensor queryPositions_;  // undefined when every token is a query
  at::Tensor biasByDistance_;

  // Built on first use, by the methods that need them.
  at::Tensor biasByQuery_;  // [heads, query rows, longest keys]
  Padding queryPadding_, keyPadding_;
  at::Tensor mask_;  // [sequences, heads or 1, longest queries or 1, longest keys]
};

}  // namespace polyseme
