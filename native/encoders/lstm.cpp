#include "encoders/lstm.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "common/errors.h"

namespace polyseme {
namespace {

at::Tensor clip(const at::Tensor& x, double limit) {
  return limit > 0 ? x.clamp(-limit, limit) : x;
}

at::Tensor firstRows(const at::Tensor& x, int64_t count) {
  return count < x.size(0) ? x.narrow(0, 0, count) : x;
}

}  // namespace

TimeOrder::TimeOrder(const std::vector<int32_t>& offsets, Direction direction)
    : rowOfItem(offsets.back()) {
  const auto lengthOf = [&](size_t sequence) { return offsets[sequence + 1] - offsets[sequence]; };
  std::vector<size_t> running(offsets.size() - 1);
  std::iota(running.begin(), running.end(), 0);
  std::ranges::stable_sort(running, std::greater(), lengthOf);

  for (int32_t step = 0;; ++step) {
    while (!running.empty() && lengthOf(running.back()) == step) running.pop_back();
    if (running.empty()) return;
    stepRows.push_back(std::ssize(running));
    for (const auto sequence : running) {
      const auto item = direction == Direction::Forward ? offsets[sequence] + step
                                                        : offsets[sequence + 1] - 1 - step;
      rowOfItem[item] = static_cast<int32_t>(itemOfRow.size());
      itemOfRow.push_back(item);
    }
  }
}

Lstm::Lstm(const LstmConfig& config, Weights& weights, const std::string& name)
    : config_(config),
      gateWeight_(weights.take(name + "W_0", {2 * config.projection, 4 * config.cells})),
      gateBias_(weights.take(name + "B", {4 * config.cells})),
      projection_(weights.take(name + "W_P_0", {config.cells, config.projection})) {
  require(config.cells > 0, "cells must be 1 or more");
}

at::Tensor Lstm::forward(const at::Tensor& x, const TimeOrder& order) const {
  const auto halves = gateWeight_.chunk(2);  // for the input, and for the previous output
  const auto bias = gateBias_.clone();
  bias.narrow(0, 2 * config_.cells, config_.cells).add_(1);  // the files omit the forget gate's 1
  const auto fromInputs = bias.addmm(x, halves[0]);          // [rows, 4 * cells]

  auto cell = x.new_zeros({order.stepRows.front(), config_.cells});
  auto output = x.new_zeros({order.stepRows.front(), config_.projection});
  std::vector<at::Tensor> outputs;
  for (const auto& fromInput : fromInputs.split_with_sizes(order.stepRows)) {
    const auto rows = fromInput.size(0);
    // Input gate, candidate, forget gate, output gate: [rows, cells] each.
    const auto gates = fromInput.addmm(firstRows(output, rows), halves[1]).chunk(4, 1);
    const auto kept = firstRows(cell, rows).mul(gates[2].sigmoid());
    cell = clip(kept.addcmul(gates[0].sigmoid(), gates[1].contiguous().tanh()), config_.cellClip);
    output = clip(gates[3].sigmoid().mul(cell.tanh()).mm(projection_), config_.projectionClip);
    outputs.push_back(output);
  }
  return at::cat(outputs);
}

}  // namespace polyseme
