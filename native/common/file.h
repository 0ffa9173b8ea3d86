#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace polyseme {

// A file of weights. It is read, not mapped: a mapped file that shrinks would end the process.
struct File {
  int64_t size;
  std::function<bool(int64_t offset, void* to, int64_t bytes)> read;  // false if it fails
};

File openFile(const std::string& path);

// WebAssembly's threads share no memory of their own, but JavaScript holds each file once for all.
#ifdef __wasm__
inline constexpr bool kFilesAreInMemory = true;
#else
inline constexpr bool kFilesAreInMemory = false;
#endif

}  // namespace polyseme
