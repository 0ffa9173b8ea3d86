#include "ops/pooling.h"

#include <ATen/ops/embedding_bag.h>

namespace polyseme {

void RowGroups::add(int32_t firstRow, int32_t endRow) {
  for (auto row = firstRow; row < endRow; ++row) rows.push_back(row);
  offsets.push_back(static_cast<int32_t>(rows.size()));
}

at::Tensor RowGroups::means(const at::Tensor& x, const Backend& backend) const {
  constexpr int64_t kMean = 1;
  return std::get<0>(at::embedding_bag(x.to(at::kFloat), backend.upload(rows),
                                       backend.upload(offsets),
                                       /*scale_grad_by_freq=*/false, kMean, /*sparse=*/false,
                                       /*per_sample_weights=*/{}, /*include_last_offset=*/true));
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
