#include "encoders/spellings.h"

#include <algorithm>
#include <map>

namespace polyseme {
namespace {

struct Alphabetical {
  bool operator()(Spelling a, Spelling b) const {
    return std::ranges::lexicographical_compare(a, b);
  }
};

}  // namespace

Spellings::Spellings(const Batch& batch) {
  std::map<Spelling, int32_t, Alphabetical> numbers;
  for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
    const auto last = batch.tokens.begin() + batch.tokenOffsets[sequence + 1];
    for (auto start = batch.tokens.begin() + batch.tokenOffsets[sequence]; start < last;) {
      const auto end = std::find(start, last, kWordEnd);
      const auto [entry, isNew] =
          numbers.try_emplace(Spelling(start, end), static_cast<int32_t>(distinct.size()));
      if (isNew) distinct.push_back(entry->first);
      start = end == last ? last : end + 1;
      wordOfToken.resize(start - batch.tokens.begin(), static_cast<int32_t>(spellingOfWord.size()));
      spellingOfWord.push_back(entry->second);
    }
    wordOffsets.push_back(static_cast<int32_t>(spellingOfWord.size()));
  }
}

}  // namespace polyseme
