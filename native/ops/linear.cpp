#include "ops/linear.h"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>

#include "ops/row_kernels.h"

namespace polyseme {

LayerNorm::LayerNorm(Weights& weights, const std::string& name, int64_t width, double epsilon)
    : gain(weights.take(name + ".weight", {width})),
      bias(weights.take(name + ".bias", {width})),
      epsilon(epsilon) {}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  return at::layer_norm(x, gain.sizes(), gain, bias, epsilon);
}

Linear::Linear(Weights& weights, const std::string& name, int64_t inputs, int64_t outputs,
               const Backend& backend)
    : backend_(backend),
      dtype_(backend.precision() == Precision::Bf16 ? at::kBFloat16 : at::kFloat),
      outputs_(outputs),
      weight_(weights.take(name + ".weight", {outputs, inputs})),
      bias_(weights.take(name + ".bias", {outputs})) {
  if (backend.precision() == Precision::Int8) {
    int8_.emplace(weight_, bias_);
    weight_.reset();
  } else if (!weight_.requires_grad()) {
    // Only weights that learn need to stay in fp32, where small updates are not rounded away.
    weight_ = weight_.to(dtype_);
  }
}

at::Tensor Linear::operator()(const at::Tensor& x) const {
  if (int8_) return int8_->multiply(x, [](int64_t, float*) {});
  if (dtype_ == at::kFloat) return at::linear(x, weight_, bias_);
  // oneDNN compiles a bf16 kernel for each new shape, so on a CPU the row count is rounded up.
  const auto spareRows = x.is_cpu() ? -x.size(0) & 31 : 0;
  const auto rows =
      spareRows > 0 ? at::constant_pad_nd(x.to(dtype_), {0, 0, 0, spareRows}) : x.to(dtype_);
  return at::linear(rows, weight_.to(dtype_), bias_.to(dtype_)).narrow(0, 0, x.size(0));
}

at::Tensor Linear::thenGelu(const at::Tensor& x) const {
  if (int8_) return int8_->multiply(x, [this](int64_t, float* row) { rows::gelu(row, outputs_); });
  return at::gelu((*this)(x));
}

at::Tensor Linear::thenAddAndNormalise(const at::Tensor& x, const at::Tensor& residual,
                                       const LayerNorm& norm) const {
  if (!int8_) return norm(residual.add(backend_.dropout((*this)(x))));

  const auto* residualRows = residual.const_data_ptr<float>();
  const auto* gain = norm.gain.const_data_ptr<float>();
  const auto* bias = norm.bias.const_data_ptr<float>();
  return int8_->multiply(x, [&](int64_t index, float* row) {
    rows::addAndNormalise(row, residualRows + (index * outputs_), gain, bias, outputs_,
                          static_cast<float>(norm.epsilon));
  });
}

}  // namespace polyseme
