#include "common/row_groups.h"

namespace polyseme {

void RowGroups::add(int32_t firstRow, int32_t endRow) {
  for (auto row = firstRow; row < endRow; ++row) rows.push_back(row);
  offsets.push_back(static_cast<int32_t>(rows.size()));
}

RowGroups targetRows(const Batch& batch) {
  RowGroups groups;
  const auto sequences = owners(batch.targetOffsets);
  for (size_t target = 0; target < batch.targetCount(); ++target) {
    const auto first = batch.tokenOffsets[sequences[target]];
    groups.add(first + batch.targetStarts[target], first + batch.targetEnds[target]);
  }
  return groups;
}

TargetTokens::TargetTokens(const Batch& batch) : targets(targetRows(batch)) {
  constexpr int32_t kUnused = -1;
  std::vector<int32_t> placeOfRow(batch.tokens.size(), kUnused);
  for (const auto row : targets.rows) placeOfRow[row] = 0;
  for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
    const auto first = batch.tokenOffsets[sequence];
    for (auto row = first; row < batch.tokenOffsets[sequence + 1]; ++row) {
      if (placeOfRow[row] == kUnused) continue;
      placeOfRow[row] = static_cast<int32_t>(rows.size());
      rows.push_back(row);
      positions.push_back(row - first);
    }
    offsets.push_back(static_cast<int32_t>(rows.size()));
  }
  for (auto& row : targets.rows) row = placeOfRow[row];
}

std::vector<int32_t> owners(const std::vector<int32_t>& offsets) {
  std::vector<int32_t> result;
  for (size_t owner = 0; owner + 1 < offsets.size(); ++owner) {
    result.resize(offsets[owner + 1], static_cast<int32_t>(owner));
  }
  return result;
}

std::vector<int32_t> places(const std::vector<int32_t>& offsets) {
  auto result = owners(offsets);
  for (size_t item = 0; item < result.size(); ++item) {
    result[item] = static_cast<int32_t>(item) - offsets[result[item]];
  }
  return result;
}

}  // namespace polyseme
