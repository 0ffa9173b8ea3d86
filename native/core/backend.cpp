#include "core/backend.h"

#include <algorithm>

namespace polyseme::core {

Rows Backend::select(const Rows& x, const std::vector<int32_t>& rows) const {
  Rows result(std::ssize(rows), x.width, Rows::kValues);
  for (int64_t i = 0; i < result.count; ++i) {
    std::copy_n(x.row(rows[i]), padded(x.width), result.row(i));
  }
  return result;
}

Rows Backend::means(const Rows& x, const RowGroups& groups) const {
  auto result = Rows::zeros(std::ssize(groups.offsets) - 1, x.width);
  for (int64_t group = 0; group < result.count; ++group) {
    const auto first = groups.offsets[group], end = groups.offsets[group + 1];
    const auto share = 1 / static_cast<float>(end - first);
    for (auto i = first; i < end; ++i) {
      kernels.addFloats(result.row(group), x.row(groups.rows[i]), share, x.width);
    }
  }
  return result;
}

}  // namespace polyseme::core
