#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>

namespace polyseme {

// Closes the file, and throws with the cause if any write to it failed.
inline void finishWriting(std::ofstream& file, const std::string& path) {
  file.close();
  if (file) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::filesystem::filesystem_error("cannot write", path, cause);
}

}  // namespace polyseme
