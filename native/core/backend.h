#pragma once

#include "common/row_groups.h"
#include "core/rows.h"

namespace polyseme::core {

// The core's counterpart of ops/backend.h.
struct Backend {
  // The core never trains, and has one form of activations.
  [[nodiscard]] Rows dropout(Rows x) const { return x; }
  [[nodiscard]] Rows toActivations(Rows x) const { return x; }

  [[nodiscard]] Rows select(const Rows& x, const std::vector<int32_t>& rows) const;
  [[nodiscard]] Rows means(const Rows& x, const RowGroups& groups) const;

  const Kernels& kernels;
};

}  // namespace polyseme::core
