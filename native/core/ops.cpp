#include "core/ops.h"

#include <algorithm>
#include <cmath>

#include "core/engines.h"

namespace polyseme::core {
namespace {

// How many rows of a table are on their way from memory while one is read.
constexpr size_t kFetchedAhead = 8;

void logSoftmax(std::span<float> scores) {
  const auto highest = std::ranges::max(scores);
  float total = 0;
  for (const auto score : scores) total += std::exp(score - highest);
  const auto logTotal = std::log(total);
  for (auto& score : scores) score = (score - highest) - logTotal;
}

}  // namespace

Rows Ops::unitParts(const Rows& vectors, int64_t parts) {
  Rows result(vectors.count, vectors.width, Rows::kValues);
  const auto width = vectors.width / parts;
  for (int64_t row = 0; row < vectors.count; ++row) {
    for (int64_t first = 0; first < vectors.width; first += width) {
      const auto* part = vectors.row(row) + first;
      float squares = 0;
#pragma omp simd reduction(+ : squares)
      for (int64_t i = 0; i < width; ++i) squares += part[i] * part[i];
      const auto factor = 1 / std::max(std::sqrt(squares), 1e-12F);
      auto* unit = result.row(row) + first;
      for (int64_t i = 0; i < width; ++i) unit[i] = part[i] * factor;
    }
  }
  return result;
}

Rows Ops::scoreCandidates(const Rows& targetVectors, const Table& classVectors,
                          const Vector& classBiases, const Batch& batch, const Backend&) {
  const auto& classes = batch.candidates;
  Rows result(1, std::ssize(classes), Rows::kValues);
  auto* scores = result.values;
  for (size_t i = 0; i < classes.size(); ++i) {
    classVectors.fetch(classes[i]);
    scores[i] = classBiases[classes[i]];
  }
  for (size_t target = 0; target < batch.targetCount(); ++target) {
    const size_t first = batch.candidateOffsets[target], end = batch.candidateOffsets[target + 1];
    for (auto i = first; i < end; ++i) {
      scores[i] += classVectors.dot(classes[i], targetVectors.row(target));
    }
    logSoftmax({scores + first, scores + end});
  }
  return result;
}

Rows Ops::lookUp(const Table& table, const std::vector<int32_t>& ids, const Backend& backend) {
  auto result = Rows::zeros(std::ssize(ids), table.width());
  addRows(result, table, ids, backend);
  return result;
}

void Ops::addRows(Rows& x, const Table& table, const std::vector<int32_t>& ids, const Backend&) {
  for (size_t i = 0; i < ids.size(); ++i) {
    if (i + kFetchedAhead < ids.size()) table.fetch(ids[i + kFetchedAhead]);
    table.addRow(ids[i], x.row(i));
  }
}

void Ops::addMultiples(Rows& x, const Vector& vector, const std::vector<float>& factors,
                       const Backend& backend) {
  for (size_t i = 0; i < factors.size(); ++i) {
    if (factors[i] != 0) backend.kernels.addFloats(x.row(i), vector.data(), factors[i], x.width);
  }
}

Rows Ops::sideBySide(const std::vector<Rows>& parts) {
  if (parts.size() == 1) return parts.front();
  const auto width = parts.front().width;
  auto result = Rows::zeros(parts.front().count, width * std::ssize(parts));
  for (size_t part = 0; part < parts.size(); ++part) {
    for (int64_t row = 0; row < result.count; ++row) {
      std::copy_n(parts[part].row(row), width, result.row(row) + (part * width));
    }
  }
  return result;
}

std::shared_ptr<const Network> openNetwork(const NetworkSpec& spec) {
  require(spec.device == "cpu" && spec.precision == "int8", "the core runs in int8 on a CPU");
  const auto engines = usableEngines();
  const auto found = std::ranges::find_if(engines, [&](const Kernels* kernels) {
    return spec.engine.empty() || spec.engine == kernels->name;
  });
  require(found != engines.end(), "engine must be one that this CPU can run");
  const Weights weights{.sources = spec.tensors, .kernels = **found};
  return std::make_shared<const Network>(spec, weights, Backend{.kernels = **found});
}

}  // namespace polyseme::core
