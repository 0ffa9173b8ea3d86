#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "encoders/bilstm.h"
#include "encoders/elmo.h"
#include "encoders/static_vectors.h"
#include "encoders/transformer.h"
#include "heads/head.h"
#include "ops/linear.h"
#include "runtime/scheduler.h"

namespace polyseme {

struct NetworkSpec {
  std::variant<TransformerConfig, StaticVectorsConfig, ElmoConfig, BilstmConfig> encoder;
  int64_t rank = 0;  // the encoder's vectors are projected to this width; 0 leaves them as they are
  std::optional<HeadConfig> head;
  TensorSources tensors;
  std::string device;
  std::string precision;
};

// An encoder and, usually, a head. It holds no state of a call, so threads may share it.
class Network {
 public:
  Network(const NetworkSpec& spec, Weights& weights, const Backend& backend);

  // With a head, each candidate's log-probability; without, each target's vector.
  [[nodiscard]] at::Tensor forward(const Batch& batch) const;
  void infer(const Batch& batch, const ValueSink& deliver) const;

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] BatchLimits limits() const;
  // The numbers that a target yields; 0 with a head, where each candidate yields one.
  [[nodiscard]] int64_t valuesPerTarget() const { return head_ ? 0 : width_; }

 private:
  Backend backend_;
  std::unique_ptr<Encoder> encoder_;
  int64_t width_;
  std::optional<Linear> projection_;
  std::unique_ptr<Head> head_;
};

}  // namespace polyseme
