#include "binding/results.h"

#include <filesystem>

#include "binding/addon.h"
#include "common/errors.h"

namespace polyseme {

Napi::Error toError(Napi::Env env, const std::exception_ptr& error) {
  const auto withCode = [env](const char* code, const char* message) {
    auto result = Napi::Error::New(env, message);
    result.Set("code", code);
    return result;
  };
  try {
    std::rethrow_exception(error);
  } catch (const Napi::Error& thrownByJavaScript) {
    return thrownByJavaScript;
  } catch (const DamagedWeights& damage) {
    return withCode("BAD_MODEL", damage.what());
  } catch (const std::invalid_argument& mistake) {
    return withCode("INVALID_ARGUMENT", mistake.what());
  } catch (const std::filesystem::filesystem_error& failure) {
    auto result = withCode("IO_FAILED", failure.code().message().c_str());
    result.Set("path", failure.path1().string());
    result.Set("errno", Napi::Number::New(env, failure.code().value()));
    return result;
  } catch (const std::exception& failure) {
    return withCode("COMPUTE_FAILED", messageOf(failure));
  } catch (...) {
    return withCode("COMPUTE_FAILED", "The native core failed for an unknown reason.");
  }
}

void settle(const Napi::Promise::Deferred& promise, const std::exception_ptr& error,
            const MakeValue& makeValue) {
  try {
    if (error) std::rethrow_exception(error);
    promise.Resolve(makeValue(promise.Env()));
  } catch (...) {
    promise.Reject(toError(promise.Env(), std::current_exception()).Value());
  }
}

Napi::Function toFunction(Napi::Env env,
                          std::function<Napi::Value(const Napi::CallbackInfo&)> body) {
  return Napi::Function::New(env, [body = std::move(body)](const Napi::CallbackInfo& call) {
    try {
      return body(call);
    } catch (...) {
      throw toError(call.Env(), std::current_exception());
    }
  });
}

}  // namespace polyseme
