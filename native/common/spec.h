#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/file.h"
#include "common/settings.h"

namespace polyseme {

using Shape = std::vector<int64_t>;

// Where a tensor's numbers are. File formats are parsed in TypeScript, which is memory-safe; only
// the byte range comes here.
struct TensorSource {
  Shape shape;
  std::vector<float> values;  // used when there is no path
  std::string path;
  // F32, F16, BF16, or I8 with a tensor <name>.scales that holds each row's scale.
  std::string dtype = "F32";
  int64_t byteOffset = 0;
};

using TensorSources = std::map<std::string, TensorSource>;

struct NetworkSpec {
  Settings encoder;
  int64_t rank = 0;  // the encoder's vectors are projected to this width; 0 leaves them as they are
  std::optional<Settings> head;
  TensorSources tensors;
  std::string device;
  std::string precision;
  std::string engine;  // the instruction set for int8
};

// Reports damage unless the tensor is there, with this shape.
const TensorSource& findTensor(const TensorSources& sources, const std::string& name,
                               const Shape& shape);

// Reads a tensor's elements as they are stored, once its type and its extent have been checked.
// Unless it is in a file, the source must outlive it.
class TensorReader {
 public:
  TensorReader(const TensorSource& source, const std::string& name);

  void read(int64_t first, int64_t count, void* to) const;
  [[noreturn]] void reportNotFinite() const;

  [[nodiscard]] const std::string& dtype() const { return dtype_; }
  [[nodiscard]] int64_t size() const { return size_; }

 private:
  std::string place_;  // for messages
  std::string dtype_;
  int64_t byteOffset_;
  int64_t elementBytes_;
  int64_t size_;
  File file_;
};

}  // namespace polyseme
