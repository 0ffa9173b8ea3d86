#pragma once

#include <string>
#include <vector>

#include "common/settings.h"
#include "runtime/weights.h"

namespace polyseme {

enum class Direction : uint8_t { Forward, Backward };

// Packed sequences in the order that an LSTM reads them: every sequence's first item, then every
// second, and so on. The longest come first, so those still running are a step's first rows.
struct TimeOrder {
  TimeOrder(const std::vector<int32_t>& offsets, Direction direction);

  std::vector<int64_t> stepRows;  // how many sequences each step has
  std::vector<int32_t> itemOfRow;
  std::vector<int32_t> rowOfItem;
};

struct LstmConfig {
  Settings given;
  int64_t cells = given.count("cells");
  int64_t projection = given.count("projection");  // the width of the input and of the output
  double cellClip = given.number("cellClip");      // 0 for no clipping
  double projectionClip = given.number("projectionClip");
};

// One direction of one layer of an LSTM with a projection (Sak et al., 2014), with the tensors of
// TensorFlow's LSTMCell. Each sequence starts from a state of zeros.
class Lstm {
 public:
  Lstm(const LstmConfig& config, Weights& weights, const std::string& name);

  // [rows, projection] to the same, both in time order.
  [[nodiscard]] at::Tensor forward(const at::Tensor& x, const TimeOrder& order) const;

 private:
  LstmConfig config_;
  at::Tensor gateWeight_, gateBias_, projection_;
};

}  // namespace polyseme
