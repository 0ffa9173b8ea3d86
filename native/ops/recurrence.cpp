#include "ops/recurrence.h"

#include <ATen/Parallel.h>
#include <ATen/ops/stack.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>

#include "ops/backend.h"
#include "ops/packed_matrix.h"
#include "ops/simd.h"

namespace polyseme {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// A step leaves its derivatives behind, so that going back takes only multiplications. The first
// four are by each gate's input: the new cell's for three, and the output's for the output gate.
enum Slope : uint8_t { kInput, kForget, kCandidate, kOutput, kOutputByCell, kCellByCell, kSlopes };
constexpr int64_t kGates = 4;

INLINED float sigmoid(float x) {
  const float small = expOfNegative(-std::abs(x));
  return (x > 0 ? 1 : small) / (1 + small);
}

INLINED float tanhOf(float x) { return (2 * sigmoid(2 * x)) - 1; }

INLINED void store(float& place, float value) { place = value; }

// BFloat16's own conversion tests for NaN, which keeps a loop from being vectorised.
INLINED void store(at::BFloat16& place, float value) {
  place.x = static_cast<uint16_t>((std::bit_cast<uint32_t>(value) + 0x8000) >> 16);
}

template <typename T>
VECTORISED void storeRow(T* row, const float* values, int64_t width) {
  for (int64_t i = 0; i < width; ++i) store(row[i], values[i]);
}

// One step of one sequence. `cell` is its running state.
template <typename T>
VECTORISED void stepForward(int64_t cells, const T* fromInput, const float* fromState, float* cell,
                            float* output, T* slopes) {
#pragma omp simd
  for (int64_t i = 0; i < cells; ++i) {
    const auto at = [=](Slope gate) { return (gate * cells) + i; };
    const float input = sigmoid(fromInput[at(kInput)] + fromState[at(kInput)]);
    const float forget = sigmoid(fromInput[at(kForget)] + fromState[at(kForget)]);
    const float candidate = tanhOf(fromInput[at(kCandidate)] + fromState[at(kCandidate)]);
    const float exposure = sigmoid(fromInput[at(kOutput)] + fromState[at(kOutput)]);
    const float kept = forget * cell[i];
    cell[i] = kept + (input * candidate);
    const float squashed = tanhOf(cell[i]);
    output[i] = exposure * squashed;

    store(slopes[at(kInput)], candidate * input * (1 - input));
    store(slopes[at(kForget)], kept * (1 - forget));
    store(slopes[at(kCandidate)], input * (1 - (candidate * candidate)));
    store(slopes[at(kOutput)], squashed * exposure * (1 - exposure));
    store(slopes[at(kOutputByCell)], exposure * (1 - (squashed * squashed)));
    store(slopes[at(kCellByCell)], forget);
  }
}

// The same step, for gradients. The output's comes from the layer above and from the next step.
template <typename T>
VECTORISED void stepBack(int64_t cells, const T* slopes, const float* fromAbove,
                         const float* fromNext, float* cell, T* gates) {
#pragma omp simd
  for (int64_t i = 0; i < cells; ++i) {
    const auto at = [=](Slope gate) { return (gate * cells) + i; };
    const float output = fromAbove[i] + fromNext[i];
    const float newCell = cell[i] + (output * slopes[at(kOutputByCell)]);
    store(gates[at(kInput)], newCell * slopes[at(kInput)]);
    store(gates[at(kForget)], newCell * slopes[at(kForget)]);
    store(gates[at(kCandidate)], newCell * slopes[at(kCandidate)]);
    store(gates[at(kOutput)], output * slopes[at(kOutput)]);
    cell[i] = newCell * slopes[at(kCellByCell)];
  }
}

// One direction's half of each row of a [rows, 2 * width] tensor.
template <typename T>
struct Half {
  Half(const at::Tensor& tensor, int64_t direction)
      : stride(tensor.stride(0)), first(tensor.data_ptr<T>() + (direction * tensor.size(1) / 2)) {}

  T* operator[](int64_t row) const { return first + (row * stride); }

  int64_t stride;
  T* first;
};

struct Step {
  int64_t firstRow;
  int64_t rows;
};

// A sequence has the same place in every step, so its state is a row of a table that starts as
// zeros, whether the steps shrink or, reversed, grow.
std::vector<Step> stepsOf(const std::vector<int64_t>& stepRows, bool isReversed) {
  std::vector<Step> steps;
  for (int64_t firstRow = 0; const auto rows : stepRows) {
    steps.push_back({.firstRow = firstRow, .rows = rows});
    firstRow += rows;
  }
  if (isReversed) std::ranges::reverse(steps);
  return steps;
}

void inBothDirections(const std::function<void(int64_t)>& run) {
  at::parallel_for(0, 2, 1, [&](int64_t first, int64_t end) {
    for (auto direction = first; direction < end; ++direction) run(direction);
  });
}

// oneDNN compiles a bf16 kernel for each new shape, so the rows are rounded up with zeros.
at::Tensor paddedRows(const at::Tensor& like, int64_t rows, int64_t width) {
  auto tensor = like.new_empty({rows + (-rows & 31), width});
  tensor.slice(0, rows).zero_();
  return tensor;
}

template <typename T>
struct Recurrence : torch::autograd::Function<Recurrence<T>> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& fromInputs,
                            const at::Tensor& weight, const std::vector<int64_t>& stepRows) {
    const auto rows = fromInputs.size(0);
    const auto cells = weight.size(2);
    const auto sequences = stepRows.front();
    const auto matrices = weight.detach().transpose(1, 2).unbind();
    auto outputs = weight.new_empty({rows, 2 * cells});
    const auto states = paddedRows(fromInputs, rows, 2 * cells);  // the output of the step before
    const auto slopes = fromInputs.new_empty({rows, 2 * kSlopes * cells});

    inBothDirections([&](int64_t direction) {
      const PackedMatrix<T> matrix(matrices[direction]);
      const Half<T> fromInput(fromInputs, direction), state(states, direction),
          slope(slopes, direction);
      const Half<float> output(outputs, direction);
      std::vector<float> cell(sequences * cells), fromState(sequences * matrix.productStride());
      Step before{.firstRow = 0, .rows = 0};
      for (const auto step : stepsOf(stepRows, direction == 1)) {
        for (int64_t i = 0; i < step.rows; ++i) {
          if (i < before.rows)
            storeRow(state[step.firstRow + i], output[before.firstRow + i], cells);
          else
            std::fill_n(state[step.firstRow + i], cells, T(0));
        }
        matrix.multiply(state[step.firstRow], step.rows, state.stride, fromState.data());
        for (int64_t i = 0, row = step.firstRow; i < step.rows; ++i, ++row) {
          stepForward(cells, fromInput[row], &fromState[i * matrix.productStride()],
                      &cell[i * cells], output[row], slope[row]);
        }
        before = step;
      }
    });
    context->save_for_backward({weight, states, slopes});
    context->saved_data["stepRows"] = stepRows;
    return outputs;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto saved = context->get_saved_variables();
    const auto &weight = saved[0], &states = saved[1], &slopes = saved[2];
    const auto stepRows = context->saved_data["stepRows"].toIntVector();
    const auto rows = slopes.size(0);
    const auto cells = weight.size(2);
    const auto sequences = stepRows.front();
    const auto matrices = weight.detach().unbind();
    const auto ofOutputs = gradients[0].contiguous();
    const auto ofGates = paddedRows(slopes, rows, 2 * kGates * cells);

    inBothDirections([&](int64_t direction) {
      const PackedMatrix<T> matrix(matrices[direction]);
      const Half<T> slope(slopes, direction), gates(ofGates, direction);
      const Half<float> fromAbove(ofOutputs, direction);
      std::vector<float> cell(sequences * cells), fromNext(sequences * matrix.productStride());
      for (const auto step : stepsOf(stepRows, direction == 0)) {
        for (int64_t i = 0, row = step.firstRow; i < step.rows; ++i, ++row) {
          stepBack(cells, slope[row], fromAbove[row], &fromNext[i * matrix.productStride()],
                   &cell[i * cells], gates[row]);
        }
        matrix.multiply(gates[step.firstRow], step.rows, gates.stride, fromNext.data());
      }
    });
    const auto gates = ofGates.chunk(2, 1);
    const auto inputs = states.chunk(2, 1);
    const auto ofWeight = at::stack({gates[0].t().mm(inputs[0]), gates[1].t().mm(inputs[1])});
    return {ofGates.narrow(0, 0, rows), ofWeight.to(at::kFloat), {}};
  }
};

}  // namespace

at::Tensor recurBothWays(const at::Tensor& fromInputs, const at::Tensor& weight,
                         const std::vector<int64_t>& stepRows) {
  static const bool hasBf16 = capabilities().cpuBf16;
  if (hasBf16 && fromInputs.scalar_type() == at::kBFloat16) {
    return Recurrence<at::BFloat16>::apply(fromInputs.contiguous(), weight, stepRows);
  }
  return Recurrence<float>::apply(fromInputs.to(at::kFloat).contiguous(), weight, stepRows);
}

}  // namespace polyseme
