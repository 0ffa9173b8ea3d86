#pragma once

#include "core/kernels.h"
#include "core/vectors.h"

// Where a row lies in a RowsView.
namespace polyseme::core {
namespace {

INLINED Level* levelsOf(const RowsView& rows, int64_t row) {
  return reinterpret_cast<Level*>(rows.levels) + (row * rows.stride);
}

INLINED float* valuesOf(const RowsView& rows, int64_t row) {
  return rows.values + (row * rows.stride);
}

}  // namespace
}  // namespace polyseme::core
