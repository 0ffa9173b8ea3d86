// Flash attention (Dao, 2023) cut to the size of sentences. A warp takes one head of one sequence,
// 16 queries by 16 keys at a time; LibTorch's tiles of 128 by 128 would be nearly all padding.
// kWidth is a head's width. The lanes hold each tile as the mma.m16n8k16 instruction lays it out.
constexpr int kTile = 16;
constexpr float kMasked = -1e30F;

// A lane holds two rows of a tile, and four columns of each.
__device__ int rowOf(int half) { return (threadIdx.x / 4) + (8 * half); }
__device__ int columnOf(int i) { return (2 * (threadIdx.x % 4)) + (8 * (i / 2)) + (i % 2); }

// One head's columns of one sequence's rows. Past the end, the last row repeats.
struct Rows {
  bf16* first;
  int stride;
  int count;

  __device__ bf16* operator[](int row) const { return first + (min(row, count - 1) * stride); }
};

// 16 rows, for dot products. Any order of their columns will do, so each lane loads neighbours.
struct Vectors {
  Packed<8> parts[2][kWidth / 32];

  __device__ Vectors(const Rows& rows, int firstRow) {
    for (int half = 0; half < 2; ++half) {
      const bf16* row = rows[firstRow + rowOf(half)] + (8 * (threadIdx.x % 4));
      for (int i = 0; i < kWidth / 32; ++i) parts[half][i] = load<8>(row + (32 * i));
    }
  }
};

// sums += a b, where a is 16 by 16 and b is 16 by 8.
__device__ void multiplyAdd(float* upperSums, float* lowerSums, const Pair (&a)[4], Pair b0,
                            Pair b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(upperSums[0]), "+f"(upperSums[1]), "+f"(lowerSums[0]), "+f"(lowerSums[1])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Each row of one set times each row of another.
struct Dots {
  float at[2][4] = {};

  __device__ Dots(const Vectors& rows, const Vectors& columns) {
    for (int i = 0; i < kWidth / 32; ++i) {
      const Pair* upper = rows.parts[0][i].pairs;
      const Pair* lower = rows.parts[1][i].pairs;
      for (int k = 0; k < 4; k += 2) {
        for (int half = 0; half < 2; ++half) {
          const Pair* b = columns.parts[half][i].pairs;
          multiplyAdd(at[0] + (2 * half), at[1] + (2 * half),
                      {upper[k], lower[k], upper[k + 1], lower[k + 1]}, b[k], b[k + 1]);
        }
      }
    }
  }
};

// 16 weighted sums of rows. A lane holds two runs of kRun neighbouring columns of two of them.
struct Sums {
  static constexpr int kRun = kWidth / 8;
  float at[2][kRun][2] = {};

  __device__ void add(const Dots& weights, const Rows& rows, int firstRow) {
    const auto& w = weights.at;
    const Pair a[4] = {pack(w[0][0], w[0][1]), pack(w[1][0], w[1][1]), pack(w[0][2], w[0][3]),
                       pack(w[1][2], w[1][3])};
    Packed<kRun> b[4];
    for (int i = 0; i < 4; ++i) b[i] = load<kRun>(rows[firstRow + columnOf(i)] + (kRun * rowOf(0)));
    for (int j = 0; j < kRun; ++j) {
      const int halves = j % 2 == 0 ? 0x5410 : 0x7632;
      multiplyAdd(at[0][j], at[1][j], a, __byte_perm(b[0].pairs[j / 2], b[1].pairs[j / 2], halves),
                  __byte_perm(b[2].pairs[j / 2], b[3].pairs[j / 2], halves));
    }
  }

  __device__ void scale(int half, float factor) {
    for (int j = 0; j < kRun; ++j) {
      for (int run = 0; run < 2; ++run) at[half][j][run] *= factor;
    }
  }

  __device__ void storeIn(const Rows& rows, int firstRow) const {
    for (int half = 0; half < 2; ++half) {
      if (firstRow + rowOf(half) >= rows.count) continue;
      for (int run = 0; run < 2; ++run) {
        Packed<kRun> values;
        for (int j = 0; j < kRun; j += 2) {
          values.pairs[j / 2] = pack(at[half][j][run], at[half][j + 1][run]);
        }
        store(rows[firstRow + rowOf(half)] + (kRun * columnOf(run)), values);
      }
    }
  }
};

// A warp's head and sequence. The blocks along z share its tiles.
struct Task {
  const AttentionArguments& in;
  const int head = (blockIdx.y * blockDim.y) + threadIdx.y;
  const int firstQuery = in.queryOffsets[blockIdx.x];
  const int firstKey = in.keyOffsets[blockIdx.x];
  const int queryCount = in.queryOffsets[blockIdx.x + 1] - firstQuery;
  const int keyCount = in.keyOffsets[blockIdx.x + 1] - firstKey;
  const int width = in.heads * kWidth;
  const float scale = rsqrtf(kWidth);
  const Rows queries = byQuery(in.queries, in.queryStride);
  const Rows keys = byKey(in.keys, in.keyStride);
  const Rows values = byKey(in.values, in.keyStride);

  __device__ Rows byQuery(const void* matrix, int stride) const {
    return {(bf16*)matrix + (Word64(firstQuery) * stride) + (head * kWidth), stride, queryCount};
  }
  __device__ Rows byKey(const void* matrix, int stride) const {
    return {(bf16*)matrix + (Word64(firstKey) * stride) + (head * kWidth), stride, keyCount};
  }
  __device__ float& ofQuery(float* table, int query) const {
    return table[((firstQuery + min(query, queryCount - 1)) * in.heads) + head];
  }

  __device__ float score(float dot, int query, int key) const {
    if (query >= queryCount || key >= keyCount) return kMasked;
    if (!in.biases) return dot * scale;
    const int distance = key - (in.queryPositions ? in.queryPositions[firstQuery + query] : query);
    return (dot * scale) + in.biases[(head * in.distances) + (in.distances / 2) + distance];
  }
};

extern "C" __global__ void attend(const __grid_constant__ AttentionArguments in) {
  const Task task{in};
  for (int query = kTile * blockIdx.z; query < task.queryCount; query += kTile * gridDim.z) {
    const Vectors queries(task.queries, query);
    Sums output;
    float highest[2] = {kMasked, kMasked};
    float totals[2] = {};
    for (int key = 0; key < task.keyCount; key += kTile) {
      Dots weights(queries, Vectors(task.keys, key));
      for (int half = 0; half < 2; ++half) {
        float* row = weights.at[half];
        float top = highest[half];
        for (int i = 0; i < 4; ++i) {
          row[i] = task.score(row[i], query + rowOf(half), key + columnOf(i));
          top = fmaxf(top, row[i]);
        }
        top = maxOver<4>(top);
        // What was summed so far is relative to the old highest score.
        const float shrink = __expf(highest[half] - top);
        highest[half] = top;
        output.scale(half, shrink);
        totals[half] *= shrink;
        for (int i = 0; i < 4; ++i) {
          row[i] = __expf(row[i] - top);
          totals[half] += row[i];
        }
      }
      output.add(weights, task.values, key);
    }
    for (int half = 0; half < 2; ++half) {
      const float total = sumOver<4>(totals[half]);
      output.scale(half, 1 / total);
      if (in.logSums && query + rowOf(half) < task.queryCount) {
        task.ofQuery(in.logSums, query + rowOf(half)) = highest[half] + __logf(total);
      }
    }
    output.storeIn(task.byQuery(in.output, task.width), query);
  }
}

// The backward pass is two kernels, so that each gradient has one writer.
extern "C" __global__ void queryGradients(const __grid_constant__ AttentionArguments in) {
  const Task task{in};
  for (int query = kTile * blockIdx.z; query < task.queryCount; query += kTile * gridDim.z) {
    const Vectors queries(task.queries, query);
    const Vectors outputs(task.byQuery(in.output, task.width), query);
    const Vectors gradients(task.byQuery(in.outputGradient, task.width), query);
    float means[2] = {};
    float logSums[2];
    for (int half = 0; half < 2; ++half) {
      for (int i = 0; i < kWidth / 4; ++i) {
        means[half] += valueAt(outputs.parts[half][i / 8], i % 8) *
                       valueAt(gradients.parts[half][i / 8], i % 8);
      }
      means[half] = sumOver<4>(means[half]);
      task.ofQuery(in.meanGradients, query + rowOf(half)) = means[half];
      logSums[half] = task.ofQuery(in.logSums, query + rowOf(half));
    }

    Sums result;
    for (int key = 0; key < task.keyCount; key += kTile) {
      const Dots dots(queries, Vectors(task.keys, key));
      Dots slopes(gradients, Vectors(task.values, key));
      for (int half = 0; half < 2; ++half) {
        for (int i = 0; i < 4; ++i) {
          const float score = task.score(dots.at[half][i], query + rowOf(half), key + columnOf(i));
          const float probability = __expf(score - logSums[half]);
          slopes.at[half][i] = probability * (slopes.at[half][i] - means[half]) * task.scale;
        }
      }
      result.add(slopes, task.keys, key);
    }
    result.storeIn(task.byQuery(in.queryGradient, task.width), query);
  }
}

extern "C" __global__ void keyAndValueGradients(const __grid_constant__ AttentionArguments in) {
  const Task task{in};
  const Rows gradients = task.byQuery(in.outputGradient, task.width);
  for (int key = kTile * blockIdx.z; key < task.keyCount; key += kTile * gridDim.z) {
    const Vectors keys(task.keys, key);
    const Vectors values(task.values, key);
    Sums forKeys;
    Sums forValues;
    for (int query = 0; query < task.queryCount; query += kTile) {
      Dots weights(keys, Vectors(task.queries, query));
      Dots slopes(values, Vectors(gradients, query));
      for (int i = 0; i < 4; ++i) {
        const float logSum = task.ofQuery(in.logSums, query + columnOf(i));
        const float mean = task.ofQuery(in.meanGradients, query + columnOf(i));
        for (int half = 0; half < 2; ++half) {
          float& weight = weights.at[half][i];
          weight = __expf(task.score(weight, query + columnOf(i), key + rowOf(half)) - logSum);
          slopes.at[half][i] = weight * (slopes.at[half][i] - mean) * task.scale;
        }
      }
      forKeys.add(slopes, task.queries, query);
      forValues.add(weights, gradients, query);
    }
    forKeys.storeIn(task.byKey(in.keyGradient, task.width), key);
    forValues.storeIn(task.byKey(in.valueGradient, task.width), key);
  }
}
