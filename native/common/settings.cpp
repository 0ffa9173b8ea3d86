#include "common/settings.h"

#include <cmath>

#include "common/errors.h"

namespace polyseme {

int64_t toCount(double number, const std::string& name, int64_t most) {
  if (!(number >= 0 && number == std::floor(number) && number <= static_cast<double>(most))) {
    refuse(name + " must be a whole number up to " + std::to_string(most));
  }
  return static_cast<int64_t>(number);
}

template <typename T>
const T& Settings::get(const std::string& name, const char* what) const {
  const auto found = values_->find(name);
  expect(found != values_->end() && std::holds_alternative<T>(found->second), name, what);
  return std::get<T>(found->second);
}

bool Settings::boolean(const std::string& name) const { return get<bool>(name, "true or false"); }

std::string Settings::string(const std::string& name) const {
  return get<std::string>(name, "a string");
}

double Settings::number(const std::string& name) const { return get<double>(name, "a number"); }

int64_t Settings::count(const std::string& name, int64_t most) const {
  return toCount(number(name), name, most);
}

std::vector<int64_t> Settings::counts(const std::string& name) const {
  return get<std::vector<int64_t>>(name, "an array");
}

Batch Settings::batch(const std::string& name) const { return get<Batch>(name, "a batch"); }

}  // namespace polyseme
