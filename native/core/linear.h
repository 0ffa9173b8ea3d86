#pragma once

#include <array>

#include "core/backend.h"
#include "core/weights.h"

// The core's counterparts of ops/linear.h.
namespace polyseme::core {

class LayerNorm {
 public:
  LayerNorm(const Weights& weights, const std::string& name, int64_t width, double epsilon);

  Rows operator()(const Rows& x) const;
  // In place: x = norm(x + residual)
  void addAndApply(const RowsView& x, const RowsView& residual) const;

 private:
  const Kernels& kernels_;
  std::vector<float> gain_, bias_;
  float epsilon_;
};

// x W^T + b in 8-bit integers. Each row of x and of W has a scale of its own: one scale a batch
// would make a sentence depend on its neighbours. The step after a product, and the rounding for
// the next product, are done on a block of rows while it is still in the cache.
class Linear {
 public:
  Linear(const Weights& weights, const std::string& name, int64_t inputs, int64_t outputs,
         const Backend& backend);

  Rows operator()(const Rows& x) const;
  [[nodiscard]] Rows thenGelu(const Rows& x) const;
  // norm(residual + x W^T + b)
  [[nodiscard]] Rows thenAddAndNormalise(const Rows& x, const Rows& residual,
                                         const LayerNorm& norm) const;

 private:
  friend class QueryKeyValue;

  // Several layers of one size side by side, each padded.
  Linear(const Weights& weights, const std::vector<std::string>& names, int64_t inputs,
         int64_t outputs);
  void load(const Weights& weights, const std::string& name, int64_t firstOutput);
  [[nodiscard]] PackedView parts(int64_t first, int64_t count) const;
  [[nodiscard]] Rows withLevels(const Rows& x) const;
  [[nodiscard]] Rows multiply(const Rows& x, const PackedView& weights) const;

  const Kernels& kernels_;
  int64_t inputs_, outputs_;
  std::shared_ptr<std::byte> panels_;
  std::vector<float> scales_, sums_, biases_;
};

// Attention's three linear layers, as one product.
class QueryKeyValue {
 public:
  QueryKeyValue(const Weights& weights, const std::string& prefix, int64_t width,
                const Backend& backend);

  std::array<Rows, 3> operator()(const Rows& queryRows, const Rows& keyRows) const;

 private:
  Linear joint_;
};

}  // namespace polyseme::core
