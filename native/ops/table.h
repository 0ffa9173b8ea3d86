#pragma once

#include <string>

#include "runtime/weights.h"

namespace polyseme {

// A matrix that is read by rows, such as embeddings. One that is stored in int8 stays so, in a
// quarter of the memory, unless it learns.
class Table {
 public:
  Table(Weights& weights, const std::string& name, int64_t rows, int64_t width);
  explicit Table(at::Tensor values) : values_(std::move(values)) {}

  // [ids] to [ids, width], in fp32.
  [[nodiscard]] at::Tensor rows(const at::Tensor& ids) const;

 private:
  at::Tensor values_;
  at::Tensor scales_;  // by row; undefined for fp32
};

}  // namespace polyseme
