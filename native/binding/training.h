#pragma once

#include <napi.h>

namespace polyseme {

// (spec, examples, options): the gradients of one step on all the examples.
Napi::Value gradients(const Napi::CallbackInfo& call);

// (spec, options): a job whose result has train(examples, segment), tensors(), save(options) and
// close().
Napi::Value openTrainer(const Napi::CallbackInfo& call);

}  // namespace polyseme
