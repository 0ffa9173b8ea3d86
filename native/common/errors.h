#pragma once

#include <stdexcept>
#include <string>

namespace polyseme {

struct DamagedWeights : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// They throw std::invalid_argument and DamagedWeights. In WebAssembly, JavaScript does the
// throwing.
[[noreturn]] void refuse(const std::string& message);
[[noreturn]] void reportDamage(const std::string& message);

inline void require(bool condition, const char* message) {
  if (!condition) refuse(message);
}

// Refuses with "<name> must be <what>" unless the condition holds.
inline void expect(bool condition, const std::string& name, const char* what) {
  if (!condition) refuse(name + " must be " + what);
}

}  // namespace polyseme
