#include "binding/fields.h"

#include <cmath>

#include "common/errors.h"

namespace polyseme {

using Type = Value::Type;

Fields::Fields(const Value& value, const std::string& name) : object_(value) {
  expect(value.type() >= Type::Object, name, "an object");
}

bool Fields::has(const std::string& name) const {
  return object_.get(name).type() != Type::Undefined;
}

Fields Fields::object(const std::string& name) const { return {object_.get(name), name}; }

bool Fields::boolean(const std::string& name) const {
  const auto value = object_.get(name);
  expect(value.type() == Type::Boolean, name, "true or false");
  return value.number() != 0;
}

std::string Fields::string(const std::string& name) const {
  const auto value = object_.get(name);
  expect(value.type() == Type::String, name, "a string");
  return value.string();
}

double Fields::number(const std::string& name) const {
  const auto value = object_.get(name);
  const double number = value.type() == Type::Number ? value.number() : -1;
  expect(std::isfinite(number) && number >= 0, name, "a number of 0 or more");
  return number;
}

int64_t Fields::count(const std::string& name, int64_t most) const {
  return toCount(number(name), name, most);
}

template <typename T, typename Read>
std::vector<T> Fields::list(const std::string& name, Read read) const {
  const auto value = object_.get(name);
  expect(value.type() == Type::Array, name, "an array");
  const Fields items(value, name);
  const auto length = value.length();
  std::vector<T> result;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a sparse array may claim any length
  for (size_t i = 0; i < length; ++i) result.push_back(read(items, std::to_string(i)));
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
std::vector<T> Fields::typedArray(const std::string& name, Type type, const char* typeName) const {
  const auto value = object_.get(name);
  expect(value.type() == type, name, typeName);
  std::vector<T> result(value.length());
  if (!result.empty()) value.copyTo(result.data());
  return result;
}

std::vector<int32_t> Fields::int32Array(const std::string& name) const {
  return typedArray<int32_t>(name, Type::Int32Array, "an Int32Array");
}

std::vector<float> Fields::float32Array(const std::string& name) const {
  return typedArray<float>(name, Type::Float32Array, "a Float32Array");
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
  const auto value = object_.get(name);
  if (value.type() == Type::Boolean) return boolean(name);
  if (value.type() == Type::Number) return number(name);
  if (value.type() == Type::String) return string(name);
  if (value.type() == Type::Array) return counts(name);
  if (value.type() >= Type::Object && object(name).has("tokens")) return object(name).toBatch();
  return {};
}

}  // namespace polyseme
