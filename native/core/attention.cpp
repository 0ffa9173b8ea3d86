#include "core/attention.h"

#include "common/halves.h"

namespace polyseme::core {

DistanceBias::DistanceBias(const std::vector<float>& bucketBiases, int64_t heads,
                           const std::vector<int32_t>& bucketOfDistance, const Backend& /*backend*/)
    : farthest(std::ssize(bucketOfDistance) / 2) {
  for (int64_t head = 0; head < heads; ++head) {
    for (const auto bucket : bucketOfDistance) {
      byDistance.push_back(bucketBiases[(bucket * heads) + head]);
    }
  }
}

Attention Attention::withQueries(const Packing& queries,
                                 const std::vector<int32_t>& positions) const {
  auto result = *this;
  result.queries_ = queries;
  result.queryPositions_ = positions.data();
  return result;
}

Rows Attention::operator()(const Rows& queries, const Rows& keys, const Rows& values) const {
  Rows output(queries.count, queries.width, Rows::kLevels);
  // Room for each half of a shared sequence.
  const Rows scratch(2 * kMostQueries, (2 * output.stride) + keys.count, Rows::kValues);
  for (size_t sequence = 0; sequence + 1 < keys_.offsets.size(); ++sequence) {
    const auto rowsOf = [&](const Rows& x, const Packing& packing) {
      const auto first = packing.offsets[sequence];
      return x.slice(first, packing.offsets[sequence + 1] - first, kernels_);
    };
    const AttentionView view{
        .queries = rowsOf(queries, queries_),
        .keys = rowsOf(keys, keys_),
        .values = rowsOf(values, keys_),
        .output = rowsOf(output, queries_),
        .heads = heads_,
        .biasByDistance = bias_.byDistance.empty() ? nullptr : bias_.byDistance.data(),
        .farthest = bias_.farthest,
        .queryPositions =
            queryPositions_ != nullptr ? queryPositions_ + queries_.offsets[sequence] : nullptr};
    shareRange(view.output.count, 1, [&](int64_t first, int64_t count) {
      kernels_.attend(view, first, first + count, scratch.row(first == 0 ? 0 : kMostQueries));
    });
  }
  return output;
}

}  // namespace polyseme::core
