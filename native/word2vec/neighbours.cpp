#include "word2vec/neighbours.h"

#include <ATen/ops/linalg_vector_norm.h>

#include <algorithm>

#include "common/errors.h"
#include "ops/backend.h"

namespace polyseme {

Neighbours nearestNeighbours(const TensorSource& vectors, const std::vector<int32_t>& queries,
                             int64_t count, const Progress& progress) {
  constexpr int64_t kBlockQueries = 128;
  require(vectors.shape.size() == 2, "vectors must be a matrix");
  const auto words = vectors.shape[0];
  require(count < words, "count must be under the number of vectors");
  require(std::ranges::all_of(queries, [words](int32_t row) { return row >= 0 && row < words; }),
          "queries holds a row that vectors lacks");

  const auto unit = loadTensor(vectors, "vectors");
  unit.div_(at::linalg_vector_norm(unit, 2, {1}, /*keepdim=*/true).clamp_min(1e-12));

  Neighbours result;
  for (const auto& block :
       Backend("cpu", "fp32").upload(queries).to(at::kLong).split(kBlockQueries)) {
    const auto cosines = unit.index_select(0, block).mm(unit.t());  // [block, words]
    cosines.scatter_(1, block.unsqueeze(1), -2);                    // no word is its own neighbour
    const auto [best, rows] = cosines.topk(count);
    std::ranges::copy(download(best), std::back_inserter(result.cosines));
    const auto ids = rows.to(at::kInt).contiguous();
    std::copy_n(ids.const_data_ptr<int32_t>(), ids.numel(), std::back_inserter(result.rows));
    progress(static_cast<double>(result.rows.size()) /
             static_cast<double>((queries.size() * count) + 1));
  }
  return result;
}

}  // namespace polyseme
