#pragma once

#include <napi.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <vector>

namespace polyseme {

// Builds a result on the JavaScript thread from what another thread computed.
using MakeValue = std::function<Napi::Value(Napi::Env)>;

template <typename T>
Napi::Value toTypedArray(Napi::Env env, const std::vector<T>& values) {
  auto array = Napi::TypedArrayOf<T>::New(env, values.size());
  std::ranges::copy(values, array.Data());
  return array;
}

// An Error whose `code` is one of those in src/base/errors.ts.
Napi::Error toError(Napi::Env env, const std::exception_ptr& error);

void settle(const Napi::Promise::Deferred& promise, const std::exception_ptr& error,
            const MakeValue& makeValue);

// A JavaScript function that no C++ exception can escape from.
Napi::Function toFunction(Napi::Env env,
                          std::function<Napi::Value(const Napi::CallbackInfo&)> body);

}  // namespace polyseme
