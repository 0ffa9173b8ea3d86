#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/batch.h"

namespace polyseme {

// The fields of an encoder's or a head's object in a network's spec. Only the module that they
// belong to knows their names. A missing or wrong value throws std::invalid_argument, naming it.
class Settings {
 public:
  // The first stands for a value of any other type.
  using Value =
      std::variant<std::monostate, bool, double, std::string, std::vector<int64_t>, Batch>;
  using Values = std::map<std::string, Value>;

  explicit Settings(Values values) : values_(std::make_shared<const Values>(std::move(values))) {}

  [[nodiscard]] bool has(const std::string& name) const { return values_->contains(name); }

  [[nodiscard]] bool boolean(const std::string& name) const;
  [[nodiscard]] std::string string(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;  // finite, and 0 or more
  [[nodiscard]] int64_t count(const std::string& name, int64_t most = INT32_MAX) const;
  [[nodiscard]] std::vector<int64_t> counts(const std::string& name) const;
  [[nodiscard]] Batch batch(const std::string& name) const;  // not yet validated

 private:
  template <typename T>
  const T& get(const std::string& name, const char* what) const;

  std::shared_ptr<const Values> values_;  // shared, so that a copy is cheap
};

int64_t toCount(double number, const std::string& name, int64_t most);

}  // namespace polyseme
