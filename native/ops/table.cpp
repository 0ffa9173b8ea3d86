#include "ops/table.h"

#include <ATen/ops/embedding.h>

namespace polyseme {

Table::Table(Weights& weights, const std::string& name, int64_t rows, int64_t width)
    : values_(weights.takeUnscaled(name, {rows, width})) {
  if (values_.scalar_type() == at::kChar) scales_ = weights.take(name + ".scales", {rows});
}

at::Tensor Table::rows(const at::Tensor& ids) const {
  // On a CPU, allocating a dense gradient for each batch would take longer than a layer does.
  if (values_.is_cpu() && values_.is_leaf() && values_.requires_grad()) {
    return at::embedding(values_, ids.to(at::kLong), /*padding_idx=*/-1,
                         /*scale_grad_by_freq=*/false, /*sparse=*/true);
  }
  auto selected = values_.index_select(0, ids);
  if (!scales_.defined()) return selected;
  return selected.to(at::kFloat).mul_(scales_.index_select(0, ids).unsqueeze(1));
}

}  // namespace polyseme
