#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>

#include "cuda/gpu.h"
#include "cuda/normalise_arguments.h"
#include "cuda/program.h"
#include "cuda/sources.h"

namespace polyseme::cuda {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kWarpsPerBlock = 4;
// Enough to fill a GPU, and few enough that adding up their shares of a gradient is quick.
constexpr int64_t kMaxBackwardBlocks = 512;

Program program(kNormaliseSource);

int64_t blocksFor(int64_t warps) { return (warps + kWarpsPerBlock - 1) / kWarpsPerBlock; }

void launch(const char* kernel, const at::Tensor& x, int64_t blocks, NormaliseArguments arguments) {
  arguments.rows = static_cast<int>(x.size(0));
  program.launch({.kernel = kernel,
                  .width = x.size(1),
                  .device = x.device(),
                  .blocks = {blocks, 1, 1},
                  .warpsPerBlock = kWarpsPerBlock},
                 &arguments);
}

struct AddAndNormalise : torch::autograd::Function<AddAndNormalise> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& residual, const at::Tensor& gain,
                            const at::Tensor& bias, const NormaliseOptions& options) {
    auto output = at::empty_like(x);
    NormaliseArguments arguments{};
    arguments.dropout = static_cast<float>(options.dropout);
    arguments.seed = options.seed;
    arguments.gain = gain.const_data_ptr<float>();
    arguments.input = x.const_data_ptr();
    arguments.residual = residual.const_data_ptr();
    arguments.bias = bias.const_data_ptr<float>();
    arguments.epsilon = static_cast<float>(options.epsilon);
    arguments.output = output.data_ptr();
    if (!c10::InferenceMode::is_enabled()) {
      const auto standardised = at::empty_like(x);
      const auto inverseDeviations = at::empty({x.size(0)}, gain.options());
      arguments.standardised = standardised.data_ptr();
      arguments.inverseDeviations = inverseDeviations.data_ptr<float>();
      context->save_for_backward({standardised, inverseDeviations, gain});
      context->saved_data["dropout"] = options.dropout;
      context->saved_data["seed"] = static_cast<int64_t>(options.seed);
    }
    launch("addAndNormalise", x, blocksFor(x.size(0)), arguments);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const auto kept = context->get_saved_variables();
    const auto& x = kept[0];
    const auto blocks = std::min(blocksFor((x.size(0) + 1) / 2), kMaxBackwardBlocks);
    const auto outputGradient = gradients[0].contiguous();
    const auto inputGradient = at::empty_like(x);
    const auto residualGradient = at::empty_like(x);
    const auto shares = at::empty({blocks * kWarpsPerBlock, 2, x.size(1)}, kept[2].options());

    NormaliseArguments arguments{};
    arguments.dropout = static_cast<float>(context->saved_data["dropout"].toDouble());
    arguments.seed = context->saved_data["seed"].toInt();
    arguments.gain = kept[2].const_data_ptr<float>();
    arguments.standardised = x.data_ptr();
    arguments.inverseDeviations = kept[1].data_ptr<float>();
    arguments.outputGradient = outputGradient.const_data_ptr();
    arguments.inputGradient = inputGradient.data_ptr();
    arguments.residualGradient = residualGradient.data_ptr();
    arguments.normGradients = shares.data_ptr<float>();
    launch("gradients", x, blocks, arguments);
    const auto forNorm = shares.sum(0);
    return {inputGradient, residualGradient, forNorm[0], forNorm[1], {}};
  }
};

}  // namespace

bool canNormalise(const at::Tensor& x) {
  return Program::takes(x) && x.size(1) % 128 == 0 && x.size(1) <= 1024;
}

at::Tensor addAndNormalise(const at::Tensor& x, const at::Tensor& residual, const at::Tensor& gain,
                           const at::Tensor& bias, const NormaliseOptions& options) {
  return AddAndNormalise::apply(x.contiguous(), residual.to(x.scalar_type()).contiguous(), gain,
                                bias, options);
}

}  // namespace polyseme::cuda
