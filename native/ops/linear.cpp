#include "ops/linear.h"

#include <ATen/ops/_addmm_activation.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>

#include "cuda/gpu.h"

namespace polyseme {

LayerNorm::LayerNorm(Weights& weights, const std::string& name, int64_t width, double epsilon)
    : gain(weights.take(name + ".weight", {width})),
      bias(weights.take(name + ".bias", {width})),
      epsilon(epsilon) {}

at::Tensor LayerNorm::operator()(const at::Tensor& x) const {
  return at::layer_norm(x.to(at::kFloat), gain.sizes(), gain, bias, epsilon);
}

Linear::Linear(Weights& weights, const std::string& name, int64_t inputs, int64_t outputs,
               const Backend& backend)
    : backend_(backend),
      dtype_(backend.precision() == Precision::Bf16 ? at::kBFloat16 : at::kFloat),
      weight_(weights.take(name + ".weight", {outputs, inputs})),
      bias_(weights.take(name + ".bias", {outputs})) {
  if (!weight_.requires_grad()) {
    // Only weights that learn need to stay in fp32, where small updates are not rounded away.
    weight_ = weight_.to(dtype_);
    if (!bias_.requires_grad()) bias_ = bias_.to(dtype_);
  }
}

at::Tensor Linear::operator()(const at::Tensor& x) const {
  if (dtype_ == at::kFloat) return at::linear(x, weight_, bias_);
  if (x.is_cuda()) return at::linear(x.to(dtype_), weight_.to(dtype_), bias_.to(dtype_));
  // oneDNN compiles a bf16 kernel for each new shape, so on a CPU the row count is rounded up.
  const auto spareRows = -x.size(0) & 31;
  const auto rows =
      spareRows > 0 ? at::constant_pad_nd(x.to(dtype_), {0, 0, 0, spareRows}) : x.to(dtype_);
  return at::linear(rows, weight_.to(dtype_), bias_.to(dtype_)).narrow(0, 0, x.size(0));
}

at::Tensor Linear::thenGelu(const at::Tensor& x) const {
  if (x.is_cuda() && dtype_ == at::kBFloat16 && x.is_inference()) {
    // cuBLAS applies GELU as it writes the product. Its tanh formula is off by less than 0.0005.
    return at::_addmm_activation(bias_, x.to(dtype_), weight_.t(), 1, 1, /*use_gelu=*/true);
  }
  return at::gelu((*this)(x));
}

at::Tensor Linear::thenAddAndNormalise(const at::Tensor& x, const at::Tensor& residual,
                                       const LayerNorm& norm) const {
  const auto product = (*this)(x);
  if constexpr (cuda::kIsBuilt) {
    if (cuda::canNormalise(product)) {
      return cuda::addAndNormalise(product, residual, norm.gain, norm.bias,
                                   {.epsilon = norm.epsilon,
                                    .dropout = backend_.dropoutRate(),
                                    .seed = backend_.nextDropoutSeed()});
    }
  }
  return norm(residual.add(backend_.dropout(product)));
}

QueryKeyValue::QueryKeyValue(Weights& weights, const std::string& prefix, int64_t width,
                             const Backend& backend)
    : query_(weights, prefix + "query", width, width, backend),
      key_(weights, prefix + "key", width, width, backend),
      value_(weights, prefix + "value", width, width, backend) {
  if (!backend.device().is_cuda()) return;
  auto joint = join();
  if (!joint.weight_.requires_grad() && !joint.bias_.requires_grad()) joint_ = std::move(joint);
}

std::array<at::Tensor, 3> QueryKeyValue::operator()(const at::Tensor& queryRows,
                                                    const at::Tensor& keyRows) const {
  if (queryRows.is_cpu() || !queryRows.is_same(keyRows)) {
    return {query_(queryRows), key_(keyRows), value_(keyRows)};
  }
  const auto parts = (joint_ ? (*joint_)(keyRows) : join()(keyRows)).chunk(3, 1);
  return {parts[0], parts[1], parts[2]};
}

Linear QueryKeyValue::join() const {
  auto joint = query_;
  joint.weight_ = at::cat({query_.weight_, key_.weight_, value_.weight_});
  joint.bias_ = at::cat({query_.bias_, key_.bias_, value_.bias_});
  return joint;
}

}  // namespace polyseme
