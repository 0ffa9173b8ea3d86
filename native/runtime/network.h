#pragma once

#include <memory>
#include <optional>

#include "encoders/encoder.h"
#include "heads/head.h"
#include "runtime/scheduler.h"

namespace polyseme {

struct NetworkSpec {
  Settings encoder;
  int64_t rank = 0;  // the encoder's vectors are projected to this width; 0 leaves them as they are
  std::optional<Settings> head;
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
  // Its two halves.
  [[nodiscard]] at::Tensor encode(const Batch& batch) const { return encoder_->forward(batch); }
  [[nodiscard]] at::Tensor score(const at::Tensor& vectors, const Batch& batch) const {
    return head_->forward(vectors, batch);
  }
  void infer(const Batch& batch, const ValueSink& deliver) const;

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] BatchLimits limits() const;
  [[nodiscard]] int64_t width() const { return encoder_->width(); }
  // The numbers that a target yields; 0 with a head, where each candidate yields one.
  [[nodiscard]] int64_t valuesPerTarget() const { return head_ ? 0 : encoder_->width(); }
  [[nodiscard]] bool gainsFromSplitting() const {
    return encoder_->gainsFromSplitting() && head_ && head_->gainsFromSplitting();
  }

 private:
  Backend backend_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Head> head_;  // may refer to the encoder
};

}  // namespace polyseme
