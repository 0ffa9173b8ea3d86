#pragma once

#include <napi.h>

namespace polyseme {

// (spec, examples, options): a whole run, or the gradients of its first step.
Napi::Value train(const Napi::CallbackInfo& call);
Napi::Value gradients(const Napi::CallbackInfo& call);

// (spec, options): a job whose result is { train(examples, run), tensors(), save(options), close()
// }.
Napi::Value openTrainer(const Napi::CallbackInfo& call);

}  // namespace polyseme
