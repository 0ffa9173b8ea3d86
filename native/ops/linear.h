#pragma once

#include <array>
#include <optional>
#include <string>

#include "ops/backend.h"
#include "runtime/weights.h"

namespace polyseme {

struct LayerNorm {
  LayerNorm(Weights& weights, const std::string& name, int64_t width, double epsilon);

  at::Tensor operator()(const at::Tensor& x) const;

  at::Tensor gain;
  at::Tensor bias;
  double epsilon;
};

// x W^T + b on [rows, inputs], alone or with the step that follows it, so that a GPU can fuse them.
class Linear {
 public:
  Linear(Weights& weights, const std::string& name, int64_t inputs, int64_t outputs,
         const Backend& backend);

  at::Tensor operator()(const at::Tensor& x) const;
  [[nodiscard]] at::Tensor thenGelu(const at::Tensor& x) const;
  // norm(residual + dropout(x W^T + b))
  [[nodiscard]] at::Tensor thenAddAndNormalise(const at::Tensor& x, const at::Tensor& residual,
                                               const LayerNorm& norm) const;

 private:
  friend class QueryKeyValue;

  Backend backend_;
  at::ScalarType dtype_;
  at::Tensor weight_;
  at::Tensor bias_;
};

// Attention's three linear layers, named query, key and value. A GPU does them as one product.
class QueryKeyValue {
 public:
  QueryKeyValue(Weights& weights, const std::string& prefix, int64_t width, const Backend& backend);

  std::array<at::Tensor, 3> operator()(const at::Tensor& queryRows,
                                       const at::Tensor& keyRows) const;

 private:
  [[nodiscard]] Linear join() const;

  Linear query_, key_, value_;
  std::optional<Linear> joint_;  // kept when none of them learns
};

}  // namespace polyseme
