#include "ops/packed_matrix.h"

#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "ops/simd.h"

namespace polyseme {
namespace {

// A tile of the product, kTileRows by a panel's columns, stays in registers.
constexpr int64_t kTileRows = 6;
constexpr int64_t kLanes = 16;

// A panel is [depth / kGroup, kColumns, kGroup]: one bf16 instruction sums two products a lane.
template <typename T>
constexpr int64_t kGroup = 4 / sizeof(T);
template <typename T>
constexpr int64_t kColumns = std::is_same_v<T, float> ? kLanes : 4 * kLanes;

template <typename T>
struct Tile {
  const T* x;
  int64_t stride;
  const T* panel;
  int64_t depth;
  float* product;
  int64_t productStride;
};

template <int64_t Rows>
VECTORISED void multiplyTile(const Tile<float>& tile) {
  float sums[Rows][kLanes] = {};
  for (int64_t k = 0; k < tile.depth; ++k) {
    const float* weights = tile.panel + (k * kLanes);
#pragma GCC unroll 6
    for (int64_t row = 0; row < Rows; ++row) {
      const float factor = tile.x[(row * tile.stride) + k];
#pragma omp simd
      for (int64_t lane = 0; lane < kLanes; ++lane) sums[row][lane] += factor * weights[lane];
    }
  }
#pragma GCC unroll 6
  for (int64_t row = 0; row < Rows; ++row) {
#pragma omp simd
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      tile.product[(row * tile.productStride) + lane] = sums[row][lane];
    }
  }
}

#if defined(__x86_64__)
template <int64_t Rows>
[[gnu::target("avx512f,avx512bf16")]] void multiplyTile(const Tile<at::BFloat16>& tile) {
  constexpr int64_t kVectors = kColumns<at::BFloat16> / kLanes;
  __m512 sums[Rows * kVectors] = {};
  for (int64_t k = 0; k < tile.depth; k += 2) {
    const auto* weights = reinterpret_cast<const __m512bh*>(tile.panel + (k * kVectors * kLanes));
#pragma GCC unroll 24
    for (int64_t i = 0; i < Rows * kVectors; ++i) {
      int32_t pair = 0;
      std::memcpy(&pair, tile.x + (i / kVectors * tile.stride) + k, sizeof(pair));
      const auto factors = reinterpret_cast<__m512bh>(_mm512_set1_epi32(pair));
      sums[i] = _mm512_dpbf16_ps(sums[i], factors, weights[i % kVectors]);
    }
  }
#pragma GCC unroll 24
  for (int64_t i = 0; i < Rows * kVectors; ++i) {
    auto* row = tile.product + (i / kVectors * tile.productStride);
    _mm512_storeu_ps(row + (i % kVectors * kLanes), sums[i]);
  }
}
#else
template <int64_t Rows>
void multiplyTile(const Tile<at::BFloat16>&) {
  throw std::logic_error("packed bf16 products need AVX-512");
}
#endif

// Whole tiles first, and then one that is as high as the rows that are left.
template <int64_t Rows, typename T>
void multiplyPanel(Tile<T> tile, int64_t rows) {
  for (; rows >= Rows; rows -= Rows) {
    multiplyTile<Rows>(tile);
    tile.x += Rows * tile.stride;
    tile.product += Rows * tile.productStride;
  }
  if constexpr (Rows > 1) multiplyPanel<Rows - 1>(tile, rows);
}

}  // namespace

template <typename T>
PackedMatrix<T>::PackedMatrix(const at::Tensor& matrix)
    : depth_(matrix.size(0)),
      paddedColumns_((matrix.size(1) + kColumns<T> - 1) / kColumns<T> * kColumns<T>),
      panels_(matrix.new_zeros({depth_ * paddedColumns_}, at::dtype<T>())) {
  const auto* values = matrix.const_data_ptr<float>();
  const auto columns = matrix.size(1);
  const auto depthStride = matrix.stride(0);
  const auto columnStride = matrix.stride(1);
  for (int64_t first = 0; first < columns; first += kColumns<T>) {
    auto* panel = panels_.template data_ptr<T>() + (first * depth_);
    for (int64_t k = 0; k < depth_; ++k) {
      auto* line = panel + ((k - (k % kGroup<T>)) * kColumns<T>)+(k % kGroup<T>);
      for (int64_t i = 0; i < std::min(kColumns<T>, columns - first); ++i) {
        line[i * kGroup<T>] = values[(k * depthStride) + ((first + i) * columnStride)];
      }
    }
  }
}

template <typename T>
void PackedMatrix<T>::multiply(const T* x, int64_t rows, int64_t stride, float* product) const {
  const auto* panels = panels_.template const_data_ptr<T>();
  for (int64_t first = 0; first < paddedColumns_; first += kColumns<T>) {
    multiplyPanel<kTileRows>(Tile<T>{.x = x,
                                     .stride = stride,
                                     .panel = panels + (first * depth_),
                                     .depth = depth_,
                                     .product = product + first,
                                     .productStride = paddedColumns_},
                             rows);
  }
}

template class PackedMatrix<float>;
template class PackedMatrix<at::BFloat16>;

}  // namespace polyseme
