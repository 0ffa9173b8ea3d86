#include "word2vec/cbow.h"

#include <array>
#include <cmath>
#include <random>

#include "ops/simd.h"

namespace polyseme {
namespace {

struct Matrix {
  float* values;
  int64_t width;

  INLINED float* operator[](int64_t row) const { return values + (row * width); }
};

INLINED void addScaled(float* to, const float* from, float factor, int64_t width) {
#pragma omp simd
  for (int64_t i = 0; i < width; ++i) to[i] += factor * from[i];
}

INLINED float dot(const float* a, const float* b, int64_t width) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) sum += a[i] * b[i];
  return sum;
}

INLINED float sigmoid(float x) {
  const float small = expOfNegative(-lesser(std::abs(x), 20.0F));
  return (x >= 0 ? 1 : small) / (1 + small);
}

// Where a block repeats a word, as lists and tables do, its steps add up and overshoot. Without a
// bound, inputs and outputs would then feed each other until every vector is ruined.
INLINED void boundLength(float* context, int64_t width) {
  constexpr float kMaxLength = 12;
  const float squares = dot(context, context, width);
  if (squares <= kMaxLength * kMaxLength) return;
  const float factor = kMaxLength / std::sqrt(squares);
  for (int64_t i = 0; i < width; ++i) context[i] *= factor;
}

INLINED void prefetch(const float* row, int64_t width) {
  for (int64_t i = 0; i < width; i += Cbow::Line::kFloats) __builtin_prefetch(row + i, 1);
}

// One logistic-regression step of `output` towards `label`, for each context in turn.
INLINED void contrast(float* output, float label, Matrix contexts, Matrix errors,
                      std::span<const float> rates) {
  const auto width = contexts.width;
  std::array<float, Cbow::kBlockPositions> steps{};
  for (int64_t i = 0; i < std::ssize(rates); ++i) steps[i] = dot(contexts[i], output, width);
  for (int64_t i = 0; i < std::ssize(rates); ++i) steps[i] = (label - sigmoid(steps[i])) * rates[i];
  for (int64_t i = 0; i < std::ssize(rates); ++i) {
    const float* context = contexts[i];
    float* error = errors[i];
#pragma omp simd
    for (int64_t d = 0; d < width; ++d) {
      error[d] += steps[i] * output[d];
      output[d] += steps[i] * context[d];
    }
  }
}

VECTORISED void learnBlock(Matrix inputs, Matrix outputs, Matrix scratch,
                           std::span<const Cbow::Position> positions,
                           std::span<const int32_t> negatives, float rate) {
  const auto width = inputs.width;
  const auto count = std::ssize(positions);
  const Matrix contexts = scratch;
  const Matrix errors{.values = scratch[count], .width = width};
  std::fill_n(scratch.values, 2 * count * width, 0.0F);

  for (int64_t i = 0; i < count; ++i) {
    const auto [window, centre] = positions[i];
    prefetch(outputs[window[centre]], width);
    if (i < std::ssize(negatives)) prefetch(outputs[negatives[i]], width);
    const float share = 1 / static_cast<float>(window.size() - 1);
    for (int64_t j = 0; j < std::ssize(window); ++j) {
      if (j != centre) addScaled(contexts[i], inputs[window[j]], share, width);
    }
    boundLength(contexts[i], width);
  }
  for (const auto negative : negatives) {
    std::array<float, Cbow::kBlockPositions> rates{};
    for (int64_t i = 0; i < count; ++i) {
      rates[i] = positions[i].window[positions[i].centre] == negative ? 0 : rate;
    }
    contrast(outputs[negative], 0, contexts, errors, {rates.data(), positions.size()});
  }
  for (int64_t i = 0; i < count; ++i) {
    const auto [window, centre] = positions[i];
    contrast(outputs[window[centre]], 1, {.values = contexts[i], .width = width},
             {.values = errors[i], .width = width}, {&rate, 1});
    for (int64_t j = 0; j < std::ssize(window); ++j) {
      if (j != centre) addScaled(inputs[window[j]], errors[i], 1, width);
    }
  }
}

Matrix asMatrix(std::vector<Cbow::Line>& lines, int64_t linesPerRow) {
  return {.values = lines.front().values, .width = linesPerRow * Cbow::Line::kFloats};
}

}  // namespace

Cbow::Cbow(int64_t words, int64_t dimensions, uint64_t seed)
    : dimensions_(dimensions),
      linesPerRow_((dimensions + Line::kFloats - 1) / Line::kFloats),
      inputs_(words * linesPerRow_),
      outputs_(words * linesPerRow_) {
  std::mt19937_64 random(seed);
  // Vectors start at a length of 0.2. From the usual start, much nearer to zero, learning is slow
  // to get going, which a small corpus cannot afford.
  const float reach = 0.2F * std::sqrt(3 / static_cast<float>(dimensions));
  std::uniform_real_distribution<float> initial(-reach, reach);
  const auto inputs = asMatrix(inputs_, linesPerRow_);
  for (int64_t word = 0; word < words; ++word) {
    std::generate_n(inputs[word], dimensions, [&] { return initial(random); });
  }
}

void Cbow::learn(std::span<const Position> positions, std::span<const int32_t> negatives,
                 float rate) {
  thread_local std::vector<Line> scratch;
  scratch.resize(2 * kBlockPositions * linesPerRow_);
  learnBlock(asMatrix(inputs_, linesPerRow_), asMatrix(outputs_, linesPerRow_),
             asMatrix(scratch, linesPerRow_), positions, negatives, rate);
}

std::span<const float> Cbow::vector(int64_t word) const {
  return {inputs_[word * linesPerRow_].values, static_cast<size_t>(dimensions_)};
}

}  // namespace polyseme
