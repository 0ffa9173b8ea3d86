// The core as WebAssembly: one network, on one thread. src/engine/wasm/instance.ts is the other
// side.
#include "binding/arguments.h"
#include "common/errors.h"
#include "core/ops.h"

namespace polyseme {
namespace host {

#define HOST(result, name) [[clang::import_module("host"), clang::import_name(#name)]] result name

HOST(int32_t, typeOf)(Value::Handle value);
HOST(Value::Handle, get)(Value::Handle object, const char* name, size_t length);
HOST(Value::Handle, keys)(Value::Handle object);
HOST(double, number)(Value::Handle value);
HOST(size_t, length)(Value::Handle value);  // of a string, in bytes
HOST(void, copy)(Value::Handle value, void* to);
HOST(int32_t, findFile)(const char* path, size_t length);
HOST(double, fileSize)(int32_t file);
HOST(void, readFile)(int32_t file, double offset, void* to, size_t length);
HOST(void, answer)(const float* values, size_t count);
[[noreturn]] HOST(void, fail)(bool isDamage, const char* message, size_t length);

}  // namespace host

void refuse(const std::string& message) { host::fail(false, message.data(), message.size()); }

void reportDamage(const std::string& message) { host::fail(true, message.data(), message.size()); }

File openFile(const std::string& path) {
  const auto file = host::findFile(path.data(), path.size());
  return {.size = static_cast<int64_t>(host::fileSize(file)),
          .read = [file](int64_t offset, void* to, int64_t bytes) {
            host::readFile(file, static_cast<double>(offset), to, bytes);
            return true;
          }};
}

Value::Type Value::type() const { return static_cast<Type>(host::typeOf(handle_)); }

Value Value::get(const std::string& name) const {
  return host::get(handle_, name.data(), name.size());
}

std::vector<std::string> Value::keys() const {
  const Value names = host::keys(handle_);
  std::vector<std::string> result(names.length());
  for (size_t i = 0; i < result.size(); ++i) result[i] = names.get(std::to_string(i)).string();
  return result;
}

double Value::number() const { return host::number(handle_); }

std::string Value::string() const {
  std::string text(length(), 0);
  copyTo(text.data());
  return text;
}

size_t Value::length() const { return host::length(handle_); }

void Value::copyTo(void* elements) const { host::copy(handle_, elements); }

static std::shared_ptr<const core::Network> network;

[[clang::export_name("open")]] void open(Value::Handle spec) {
  network = core::openNetwork(readNetworkSpec({spec, "spec"}));
}

[[clang::export_name("run")]] void run(Value::Handle handle) {
  const auto batch = Fields(handle, "batch").toBatch();
  batch.validate(network->limits());
  std::vector<float> values;
  network->infer(batch, [&](auto some) { values.insert(values.end(), some.begin(), some.end()); });
  host::answer(values.data(), values.size());
}

}  // namespace polyseme
