#include "binding/value.h"

#include <cstring>

namespace polyseme {

Value::Type Value::type() const {
  if (handle_.IsTypedArray()) {
    const auto elements = handle_.As<Napi::TypedArray>().TypedArrayType();
    if (elements == napi_int32_array) return Type::Int32Array;
    if (elements == napi_float32_array) return Type::Float32Array;
  }
  if (handle_.IsUndefined()) return Type::Undefined;
  if (handle_.IsBoolean()) return Type::Boolean;
  if (handle_.IsNumber()) return Type::Number;
  if (handle_.IsString()) return Type::String;
  if (handle_.IsArray()) return Type::Array;
  return handle_.IsObject() ? Type::Object : Type::Other;
}

Value Value::get(const std::string& name) const { return handle_.As<Napi::Object>().Get(name); }

std::vector<std::string> Value::keys() const {
  const auto names = handle_.As<Napi::Object>().GetPropertyNames();
  std::vector<std::string> result;
  result.reserve(names.Length());
  for (uint32_t i = 0; i < names.Length(); ++i) result.push_back(names.Get(i).ToString());
  return result;
}

double Value::number() const { return handle_.ToNumber(); }

std::string Value::string() const { return handle_.As<Napi::String>(); }

size_t Value::length() const {
  return handle_.IsTypedArray() ? handle_.As<Napi::TypedArray>().ElementLength()
                                : handle_.As<Napi::Array>().Length();
}

void Value::copyTo(void* elements) const {
  void* data = nullptr;
  napi_get_typedarray_info(handle_.Env(), handle_, nullptr, nullptr, &data, nullptr, nullptr);
  std::memcpy(elements, data, handle_.As<Napi::TypedArray>().ByteLength());
}

}  // namespace polyseme
