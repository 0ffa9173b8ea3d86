#pragma once

#include <vector>

#include "common/batch.h"

namespace polyseme {

// Groups of rows of a packed tensor, such as the tokens of each target. Groups may overlap.
struct RowGroups {
  std::vector<int32_t> rows;
  std::vector<int32_t> offsets{0};  // by group, into `rows`

  void add(int32_t firstRow, int32_t endRow);
};

// The tokens of each target, as rows of the batch.
RowGroups targetRows(const Batch& batch);

// The tokens that lie in any target, each once.
struct TargetTokens {
  explicit TargetTokens(const Batch& batch);

  std::vector<int32_t> rows;        // of the batch
  std::vector<int32_t> positions;   // in their sequences
  std::vector<int32_t> offsets{0};  // by sequence
  RowGroups targets;                // as places in `rows`
};

// For each item, the index of the owner whose offsets enclose it: {0, 2, 3} gives {0, 0, 1}.
std::vector<int32_t> owners(const std::vector<int32_t>& offsets);

// For each item, its place within its owner: {0, 2, 3} gives {0, 1, 0}.
std::vector<int32_t> places(const std::vector<int32_t>& offsets);

}  // namespace polyseme
