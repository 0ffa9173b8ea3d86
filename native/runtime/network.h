#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "encoders/elmo.h"
#include "encoders/static_vectors.h"
#include "encoders/transformer.h"
#include "heads/head.h"

namespace polyseme {

struct NetworkSpec {
  std::variant<TransformerConfig, StaticVectorsConfig, ElmoConfig> encoder;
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
  [[nodiscard]] std::vector<float> infer(const Batch& batch) const;

  [[nodiscard]] BatchLimits limits() const;
  // The numbers that a target yields; 0 with a head, where each candidate yields one.
  [[nodiscard]] int64_t valuesPerTarget() const { return head_ ? 0 : encoder_->width(); }

 private:
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Head> head_;
};

}  // namespace polyseme
