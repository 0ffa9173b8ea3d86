#include "encoders/character_cnn.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <string>

#include "common/errors.h"

namespace polyseme {

constexpr int64_t kMarksPerWord = 2;

CharacterCnn::CharacterCnn(const CharacterCnnConfig& config, int64_t outputs, Weights& weights,
                           Backend backend)
    : config_(config),
      backend_(std::move(backend)),
      characters_(weights.take("char_embed", {kCharacterCount, config.characterWidth})) {
  require(config.characterWidth > 0, "characterWidth must be 1 or more");
  require(config.maxCharacters > kMarksPerWord, "maxCharacters must be 3 or more");
  require(!config.filterWidths.empty() && config.filterWidths.size() == config.filterCounts.size(),
          "filterWidths and filterCounts must be equally long, and not empty");

  int64_t features = 0;
  for (size_t i = 0; i < config.filterWidths.size(); ++i) {
    const auto width = config.filterWidths[i];
    const auto count = config.filterCounts[i];
    require(width > 0 && width <= config.maxCharacters && count > 0,
            "a filter's width must be from 1 to maxCharacters, and its count 1 or more");
    const auto number = std::to_string(i);
    filters_.push_back(
        {.weight = weights.take("CNN/W_cnn_" + number, {1, width, config.characterWidth, count}),
         .bias = weights.take("CNN/b_cnn_" + number, {count})});
    features += count;
  }

  const auto affine = [&](const std::string& group, const std::string& name, int64_t width) {
    return Affine{.weight = weights.take(group + "/W_" + name, {features, width}),
                  .bias = weights.take(group + "/b_" + name, {width})};
  };
  for (int64_t i = 0; i < config.highways; ++i) {
    const auto group = "CNN_high_" + std::to_string(i);
    highways_.push_back({.gate = affine(group, "carry", features),
                         .transform = affine(group, "transform", features)});
  }
  projection_ = affine("CNN_proj", "proj", outputs);
}

at::Tensor CharacterCnn::forward(const std::vector<Spelling>& words) const {
  const auto characters = embed(words).flatten(1);  // [words, characters * characterWidth]
  std::vector<at::Tensor> pooled;
  for (const auto& [weight, bias] : filters_) {
    // A plain product: a convolution would be compiled anew for each count of words.
    const auto matrix = weight.flatten(0, 2);  // [width * characterWidth, count]
    const auto windows = characters.unfold(1, matrix.size(0), config_.characterWidth).contiguous();
    pooled.push_back(windows.matmul(matrix).amax(1).add(bias));  // [words, count]
  }
  auto x = at::cat(pooled, 1);  // [words, features]
  x = config_.usesTanh ? x.tanh() : x.relu();
  // Although the files call it "carry", the gate weights the transformed part.
  for (const auto& [gate, transform] : highways_)
    x = x.lerp(transform(x).relu(), gate(x).sigmoid());
  return projection_(x);
}

at::Tensor CharacterCnn::embed(const std::vector<Spelling>& words) const {
  // Padding takes part in the pooling, but one window of it has the same maximum as many.
  const auto longest = std::ssize(std::ranges::max(words, {}, &Spelling::size));
  const auto length = std::min(config_.maxCharacters,
                               longest + kMarksPerWord + std::ranges::max(config_.filterWidths));
  std::vector<int32_t> ids(words.size() * length, kWordPadding);
  auto row = ids.begin();
  for (const auto word : words) {
    *row = kWordStart;
    const auto kept = std::min<int64_t>(std::ssize(word), length - kMarksPerWord);
    *std::copy_n(word.begin(), kept, row + 1) = kWordEnd;
    row += length;
  }
  return characters_.index_select(0, backend_.upload(ids)).unflatten(0, {-1, length});
}

}  // namespace polyseme
