#include "ops/int8_matrix.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <array>

#include "ops/row_kernels.h"

#if defined(__x86_64__) && __has_include(<fbgemm/Fbgemm.h>)
#include <fbgemm/Fbgemm.h>

namespace polyseme {

class Int8Matrix::Packed {
 public:
  explicit Packed(const at::Tensor& bytes)
      : inputs_(static_cast<int32_t>(bytes.size(1))),
        outputs_(static_cast<int32_t>(bytes.size(0))),
        weight_(fbgemm::matrix_op_t::Transpose, inputs_, outputs_, bytes.const_data_ptr<int8_t>(),
                inputs_) {}

  // Without VNNI, pairs of products are summed in 16 bits; one spare bit keeps them from
  // saturating.
  static int32_t maxByte() {
    return fbgemm::fbgemmInstructionSet() == fbgemm::inst_set_t::avx512_vnni ? 255 : 127;
  }

  void multiply(const uint8_t* bytes, int32_t rowCount, int32_t* products) {
    using Input = fbgemm::PackAMatrix<uint8_t>;
    thread_local const auto scratch = at::empty({Input::packedBufferSize()}, at::kByte);
    Input input(fbgemm::matrix_op_t::NoTranspose, rowCount, inputs_, bytes, inputs_,
                scratch.data_ptr<uint8_t>());
    fbgemm::DoNothing<int32_t, int32_t> nothing;
    fbgemm::fbgemmPacked(input, weight_, products, products, outputs_, fbgemm::memCopy<>(nothing),
                         /*thread_id=*/0, /*num_threads=*/1);
  }

 private:
  int32_t inputs_;
  int32_t outputs_;
  fbgemm::PackBMatrix<int8_t> weight_;
};

bool Int8Matrix::isSupported() { return fbgemm::fbgemmSupportedCPU(); }

}  // namespace polyseme
#else
namespace polyseme {

// Never made: Backend refuses int8 where fbgemm is missing.
class Int8Matrix::Packed {
 public:
  explicit Packed(const at::Tensor&) { throw std::logic_error("this build has no int8 support"); }
  static int32_t maxByte() { return 0; }
  void multiply(const uint8_t*, int32_t, int32_t*) {}
};

bool Int8Matrix::isSupported() { return false; }

}  // namespace polyseme
#endif

namespace polyseme {

// Few enough that a block's products are still in the L2 cache when they are read back.
constexpr int64_t kBlockRows = 48;

Int8Matrix::Int8Matrix(const at::Tensor& weight, const at::Tensor& bias)
    : inputs_(weight.size(1)),
      outputs_(weight.size(0)),
      scales_(weight.abs().amax(1).div(127).clamp_min(1e-20)),
      biases_(bias) {
  const auto bytes = weight.div(scales_.unsqueeze(1)).round_().to(at::kChar);
  weightSums_ = bytes.sum(1, /*keepdim=*/false, at::kInt);
  packed_ = std::make_shared<Packed>(bytes);
}

at::Tensor Int8Matrix::multiply(const at::Tensor& x, FinishRow finishRow) const {
  const auto rowCount = x.size(0);
  auto result = at::empty({rowCount, outputs_}, at::kFloat);
  const auto* input = x.const_data_ptr<float>();
  auto* output = result.data_ptr<float>();
  const rows::Columns columns{.scales = scales_.const_data_ptr<float>(),
                              .weightSums = weightSums_.const_data_ptr<int32_t>(),
                              .biases = biases_.const_data_ptr<float>(),
                              .count = outputs_};
  const auto maxByte = Packed::maxByte();

  thread_local std::vector<uint8_t> bytes;
  thread_local std::vector<int32_t> products;
  bytes.resize(std::max<size_t>(bytes.size(), kBlockRows * inputs_));
  products.resize(std::max<size_t>(products.size(), kBlockRows * outputs_));
  std::array<rows::Quantisation, kBlockRows> quantisations;

  for (int64_t first = 0; first < rowCount; first += kBlockRows) {
    const auto count = std::min(kBlockRows, rowCount - first);
    for (int64_t i = 0; i < count; ++i) {
      quantisations[i] =
          rows::quantise(input + ((first + i) * inputs_), inputs_, maxByte, &bytes[i * inputs_]);
    }
    packed_->multiply(bytes.data(), static_cast<int32_t>(count), products.data());
    for (int64_t i = 0; i < count; ++i) {
      float* row = output + ((first + i) * outputs_);
      rows::dequantise(&products[i * outputs_], quantisations[i], columns, row);
      finishRow(first + i, row);
    }
  }
  return result;
}

}  // namespace polyseme
