#include "binding/fields.h"

#include <cmath>

namespace polyseme {

Fields::Fields(const Napi::Value& value, const std::string& name) {
  expect(value.IsObject(), name, "an object");
  object_ = value.As<Napi::Object>();
}

bool Fields::has(const std::string& name) const { return !object_.Get(name).IsUndefined(); }

std::vector<std::string> Fields::keys() const {
  const auto names = object_.GetPropertyNames();
  std::vector<std::string> result;
  result.reserve(names.Length());
  for (uint32_t i = 0; i < names.Length(); ++i) result.push_back(names.Get(i).ToString());
  return result;
}

Fields Fields::object(const std::string& name) const { return {object_.Get(name), name}; }

bool Fields::boolean(const std::string& name) const {
  const auto value = object_.Get(name);
  expect(value.IsBoolean(), name, "true or false");
  return value.As<Napi::Boolean>();
}

std::string Fields::string(const std::string& name) const {
  const auto value = object_.Get(name);
  expect(value.IsString(), name, "a string");
  return value.As<Napi::String>();
}

double Fields::number(const std::string& name) const {
  const auto value = object_.Get(name);
  const double number = value.IsNumber() ? value.As<Napi::Number>().DoubleValue() : -1;
  expect(std::isfinite(number) && number >= 0, name, "a number of 0 or more");
  return number;
}

int64_t Fields::count(const std::string& name, int64_t most) const {
  return toCount(number(name), name, most);
}

template <typename T, typename Read>
std::vector<T> Fields::list(const std::string& name, Read read) const {
  const auto value = object_.Get(name);
  expect(value.IsArray(), name, "an array");
  const Fields items(value, name);
  const auto length = value.As<Napi::Array>().Length();
  std::vector<T> result;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a sparse array may claim any length
  for (uint32_t i = 0; i < length; ++i) result.push_back(read(items, std::to_string(i)));
  return result;
}

std::vector<int64_t> Fields::counts(const std::string& name) const {
  return list<int64_t>(name, [](const Fields& items, const auto& i) { return items.count(i); });
}

std::vector<std::string> Fields::strings(const std::string& name) const {
  return list<std::string>(name,
                           [](const Fields& items, const auto& i) { return items.string(i); });
}

template <typename T>
std::vector<T> Fields::typedArray(const std::string& name, napi_typedarray_type type,
                                  const char* typeName) const {
  const auto value = object_.Get(name);
  expect(value.IsTypedArray() && value.As<Napi::TypedArray>().TypedArrayType() == type, name,
         typeName);
  const auto array = value.As<Napi::TypedArrayOf<T>>();
  return {array.Data(), array.Data() + array.ElementLength()};
}

std::vector<int32_t> Fields::int32Array(const std::string& name) const {
  return typedArray<int32_t>(name, napi_int32_array, "an Int32Array");
}

std::vector<float> Fields::float32Array(const std::string& name) const {
  return typedArray<float>(name, napi_float32_array, "a Float32Array");
}

Batch Fields::toBatch() const {
  const bool isLabelled = has("weights");
  return {.tokens = int32Array("tokens"),
          .tokenOffsets = int32Array("tokenOffsets"),
          .targetOffsets = int32Array("targetOffsets"),
          .targetStarts = int32Array("targetStarts"),
          .targetEnds = int32Array("targetEnds"),
          .candidateOffsets = int32Array("candidateOffsets"),
          .candidates = int32Array("candidates"),
          .labels = isLabelled ? float32Array("labels") : std::vector<float>(),
          .weights = isLabelled ? float32Array("weights") : std::vector<float>(),
          .vectors = has("vectors") ? float32Array("vectors") : std::vector<float>()};
}

Settings Fields::toSettings() const {
  Settings::Values values;
  for (const auto& name : keys()) {
    if (has(name)) values.emplace(name, setting(name));
  }
  return Settings(std::move(values));
}

Settings::Value Fields::setting(const std::string& name) const {
  const auto value = object_.Get(name);
  if (value.IsBoolean()) return boolean(name);
  if (value.IsNumber()) return number(name);
  if (value.IsString()) return string(name);
  if (value.IsArray()) return counts(name);
  if (value.IsObject() && object(name).has("tokens")) return object(name).toBatch();
  return {};
}

}  // namespace polyseme
