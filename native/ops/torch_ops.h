#pragma once

#include <ATen/ops/cat.h>
#include <c10/core/InferenceMode.h>

#include "common/scheduler.h"
#include "encoders/encoder.h"
#include "forward/network.h"
#include "heads/candidates.h"
#include "ops/attention.h"
#include "ops/linear.h"
#include "ops/replayer.h"
#include "ops/table.h"

namespace polyseme {

// The operations of forward/ in LibTorch: in fp32 or bf16, on a CPU or a GPU, with gradients.
struct TorchOps {
  using Tensor = at::Tensor;
  using Vector = at::Tensor;
  using Backend = polyseme::Backend;
  using Weights = polyseme::Weights;
  using Table = polyseme::Table;
  using Linear = polyseme::Linear;
  using QueryKeyValue = polyseme::QueryKeyValue;
  using LayerNorm = polyseme::LayerNorm;
  using Packing = polyseme::Packing;
  using DistanceBias = polyseme::DistanceBias;
  using Attention = polyseme::Attention;
  using Replayer = polyseme::Replayer;
  static constexpr bool kCanReplay = true;

  static constexpr auto unitParts = polyseme::unitParts;
  static constexpr auto scoreCandidates = polyseme::scoreCandidates;

  static Tensor lookUp(const Table& table, const std::vector<int32_t>& ids,
                       const Backend& backend) {
    return table.rows(backend.upload(ids));
  }
  static void addRows(Tensor& x, const Table& table, const std::vector<int32_t>& ids,
                      const Backend& backend) {
    x.add_(lookUp(table, ids, backend));
  }
  // x[row] += factors[row] * vector
  static void addMultiples(Tensor& x, const Vector& vector, const std::vector<float>& factors,
                           const Backend& backend) {
    x.addcmul_(backend.upload(factors).unsqueeze(1), vector);
  }
  static Tensor sideBySide(const std::vector<Tensor>& parts) { return at::cat(parts, 1); }
  static Tensor toFloats(const Tensor& x) { return x.to(at::kFloat); }

  static void infer(const auto& compute, const auto& deliver) {
    const c10::InferenceMode noGradients;
    Tensor values;
    try {
      values = toPinnedHost(compute());
    } catch (const c10::OutOfMemoryError& error) {
      throw OutOfMemory(error.what_without_backtrace());
    }
    deliver({values.const_data_ptr<float>(), static_cast<size_t>(values.numel())});
  }

  // In runtime/registry.cpp.
  static std::unique_ptr<Encoder> makeOtherEncoder(const Settings& settings, Weights& weights,
                                                   const Backend& backend);
  static std::unique_ptr<Head> makeOtherHead(const Settings& settings, const Encoder& encoder,
                                             Weights& weights, const Backend& backend);
};

using Network = forward::Network<TorchOps>;

}  // namespace polyseme
