#pragma once

#include "core/attention.h"
#include "core/linear.h"
#include "forward/network.h"

namespace polyseme::core {

// The operations of forward/ in int8, for inference on a CPU. ops/torch_ops.h says what they do.
struct Ops {
  using Tensor = Rows;
  using Vector = std::vector<float>;
  using Backend = core::Backend;
  using Weights = const core::Weights;
  using Table = core::Table;
  using Linear = core::Linear;
  using QueryKeyValue = core::QueryKeyValue;
  using LayerNorm = core::LayerNorm;
  using Packing = core::Packing;
  using DistanceBias = core::DistanceBias;
  using Attention = core::Attention;
  using Replayer = Backend;  // never used
  static constexpr bool kCanReplay = false;

  static Rows unitParts(const Rows& vectors, int64_t parts);
  static Rows scoreCandidates(const Rows& targetVectors, const Table& classVectors,
                              const Vector& classBiases, const Batch& batch,
                              const Backend& backend);
  static Rows lookUp(const Table& table, const std::vector<int32_t>& ids, const Backend& backend);
  static void addRows(Rows& x, const Table& table, const std::vector<int32_t>& ids,
                      const Backend& backend);
  static void addMultiples(Rows& x, const Vector& vector, const std::vector<float>& factors,
                           const Backend& backend);
  static Rows sideBySide(const std::vector<Rows>& parts);
  static Rows toFloats(Rows x) { return x; }

  static void infer(const auto& compute, const auto& deliver) {
    const Rows values = compute();
    for (int64_t i = 0; i < values.count; ++i) {
      deliver({values.row(i), static_cast<size_t>(values.width)});
    }
  }

  static std::unique_ptr<forward::Encoder<Rows>> makeOtherEncoder(const auto&...) {
    refuse("int8 runs only transformers and static vectors");
  }
  static std::unique_ptr<forward::Head<Rows>> makeOtherHead(const auto&...) {
    refuse("int8 runs only the softmax head");
  }
};

using Network = forward::Network<Ops>;

// On the spec's engine or, if it names none, the fastest.
std::shared_ptr<const Network> openNetwork(const NetworkSpec& spec);

}  // namespace polyseme::core
