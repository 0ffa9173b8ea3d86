// Errors and files in an addon. binding/wasm.cpp has them for WebAssembly.
#include <filesystem>
#include <fstream>
#include <memory>

#include "common/errors.h"
#include "common/file.h"

namespace polyseme {

void refuse(const std::string& message) { throw std::invalid_argument(message); }

void reportDamage(const std::string& message) { throw DamagedWeights(message); }

File openFile(const std::string& path) {
  return {.size = static_cast<int64_t>(std::filesystem::file_size(path)),
          .read = [stream = std::make_shared<std::ifstream>(path, std::ios::binary)](
                      int64_t offset, void* to, int64_t bytes) {
            return !stream->seekg(offset).read(static_cast<char*>(to), bytes).fail();
          }};
}

}  // namespace polyseme
