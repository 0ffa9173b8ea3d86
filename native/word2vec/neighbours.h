#pragma once

#include <vector>

#include "common/progress.h"
#include "runtime/weights.h"

namespace polyseme {

// Both are [queries, count], nearest first.
struct Neighbours {
  std::vector<int32_t> rows;
  std::vector<float> cosines;
};

// The `count` other rows of `vectors` that are nearest to each query row.
Neighbours nearestNeighbours(const TensorSource& vectors, const std::vector<int32_t>& queries,
                             int64_t count, const Progress& progress);

}  // namespace polyseme
