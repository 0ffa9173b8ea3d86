#pragma once

#ifndef __wasm__
#include <napi.h>
#endif

#include <cstdint>
#include <string>
#include <vector>

namespace polyseme {

// A JavaScript value. An addon reads it through Node-API (value.cpp), and WebAssembly through its
// imports (wasm.cpp).
class Value {
 public:
#ifdef __wasm__
  using Handle = int32_t;
#else
  using Handle = Napi::Value;
#endif
  // Those from Object on have fields. src/engine/wasm/instance.ts numbers them alike.
  enum class Type : uint8_t {
    Undefined,
    Boolean,
    Number,
    String,
    Other,
    Object,
    Array,
    Int32Array,
    Float32Array
  };

  Value(Handle handle) : handle_(handle) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] Type type() const;

  // The caller has checked that the type suits each of these.
  [[nodiscard]] Value get(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] double number() const;  // of a boolean too
  [[nodiscard]] std::string string() const;
  [[nodiscard]] size_t length() const;
  void copyTo(void* elements) const;

 private:
  Handle handle_;
};

}  // namespace polyseme
