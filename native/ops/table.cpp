#include "ops/table.h"

namespace polyseme {

Table::Table(Weights& weights, const std::string& name, int64_t rows, int64_t width)
    : values_(weights.takeUnscaled(name, {rows, width})) {
  if (values_.scalar_type() == at::kChar) scales_ = weights.take(name + ".scales", {rows});
}

at::Tensor Table::rows(const at::Tensor& ids) const {
  auto selected = values_.index_select(0, ids);
  if (!scales_.defined()) return selected;
  return selected.to(at::kFloat).mul_(scales_.index_select(0, ids).unsqueeze(1));
}

}  // namespace polyseme
