#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "binding/value.h"
#include "common/settings.h"

namespace polyseme {

// Reads the fields of a JavaScript object into C++ values. A wrong type throws
// std::invalid_argument, naming the field. Everything is copied, so JavaScript can neither change
// nor free what another thread is using.
class Fields {
 public:
  Fields(const Value& value, const std::string& name);

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> keys() const { return object_.keys(); }

  [[nodiscard]] Fields object(const std::string& name) const;
  [[nodiscard]] bool boolean(const std::string& name) const;
  [[nodiscard]] std::string string(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;  // finite, and 0 or more
  [[nodiscard]] int64_t count(const std::string& name, int64_t most = INT32_MAX) const;
  [[nodiscard]] std::vector<int64_t> counts(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> strings(const std::string& name) const;
  [[nodiscard]] std::vector<int32_t> int32Array(const std::string& name) const;
  [[nodiscard]] std::vector<float> float32Array(const std::string& name) const;

  [[nodiscard]] Batch toBatch() const;
  [[nodiscard]] Settings toSettings() const;

 private:
  [[nodiscard]] Settings::Value setting(const std::string& name) const;
  template <typename T, typename Read>
  std::vector<T> list(const std::string& name, Read read) const;
  template <typename T>
  std::vector<T> typedArray(const std::string& name, Value::Type type, const char* typeName) const;

  Value object_;
};

}  // namespace polyseme
