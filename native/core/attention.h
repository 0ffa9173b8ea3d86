#pragma once

#include <span>

#include "core/backend.h"

// The core's counterparts of ops/attention.h. They refer to their arguments, which outlive them.
namespace polyseme::core {

struct Packing {
  Packing(const std::vector<int32_t>& offsets, const Backend& /*backend*/) : offsets(offsets) {}

  std::span<const int32_t> offsets;
};

struct DistanceBias {
  DistanceBias() = default;
  DistanceBias(const std::vector<float>& bucketBiases, int64_t heads,
               const std::vector<int32_t>& bucketOfDistance, const Backend& backend);

  std::vector<float> byDistance;  // [heads, 2 * farthest + 1]
  int64_t farthest = 0;
};

class Attention {
 public:
  Attention(const Packing& tokens, int64_t heads, const DistanceBias& bias, const Backend& backend)
      : kernels_(backend.kernels), heads_(heads), bias_(bias), queries_(tokens), keys_(tokens) {}

  [[nodiscard]] Attention withQueries(const Packing& queries,
                                      const std::vector<int32_t>& positions) const;

  Rows operator()(const Rows& queries, const Rows& keys, const Rows& values) const;

 private:
  const Kernels& kernels_;
  int64_t heads_;
  const DistanceBias& bias_;
  Packing queries_, keys_;
  const int32_t* queryPositions_ = nullptr;
};

}  // namespace polyseme::core
