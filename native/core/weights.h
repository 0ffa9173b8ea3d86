#pragma once

#include <optional>

#include "common/spec.h"
#include "core/kernels.h"
#include "core/memory.h"

namespace polyseme::core {

// Hands each layer its tensors.
struct Weights {
  [[nodiscard]] TensorReader open(const std::string& name, const Shape& shape) const;
  // In fp32, with zeros after it up to the kernels' alignment.
  [[nodiscard]] std::vector<float> take(const std::string& name, const Shape& shape) const;

  const TensorSources& sources;
  const Kernels& kernels;
};

// Some of a tensor's elements in fp32, before any scales. Reports damage unless they are finite.
void readFloats(const TensorReader& reader, int64_t first, int64_t count, float* to);

// A matrix that is read by rows, such as embeddings. One that is stored in int8 stays so.
class Table {
 public:
  Table(const Weights& weights, const std::string& name, int64_t rows, int64_t width);

  [[nodiscard]] int64_t width() const { return width_; }
  // Asks for a row that will soon be read. Most are in no cache.
  void fetch(int64_t id) const;
  void addRow(int64_t id, float* sum) const;
  [[nodiscard]] float dot(int64_t id, const float* x) const;

 private:
  [[nodiscard]] bool isInt8() const { return !scales_.empty(); }
  void readRows(const TensorReader& reader, int64_t first, int64_t count, std::byte* to) const;
  [[nodiscard]] const std::byte* row(int64_t id) const;

  const Kernels& kernels_;
  int64_t width_, rowBytes_;
  std::vector<float> scales_;
  std::shared_ptr<std::byte> rows_;     // all of them, or with a reader the latest
  std::optional<TensorReader> reader_;  // where the file is in memory already
};

}  // namespace polyseme::core
