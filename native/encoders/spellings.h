#pragma once

#include <span>
#include <vector>

#include "common/batch.h"

namespace polyseme {

// ELMo's character ids: the 256 bytes, the marks <S> and </S>, and then these.
constexpr int32_t kWordStart = 258;
constexpr int32_t kWordEnd = 259;
constexpr int32_t kWordPadding = 260;
constexpr int32_t kCharacterCount = 261;

using Spelling = std::span<const int32_t>;

// The words of a batch whose tokens are character ids. kWordEnd ends a word, and so does the end of
// a sequence, so any tokens can be read. It points into the batch, and must not outlive it.
struct Spellings {
  explicit Spellings(const Batch& batch);

  std::vector<Spelling> distinct;       // without kWordEnd
  std::vector<int32_t> spellingOfWord;  // into `distinct`
  std::vector<int32_t> wordOfToken;
  std::vector<int32_t> wordOffsets{0};  // by sequence
};

}  // namespace polyseme
