#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/progress.h"

namespace polyseme {

struct Word2vecOptions {
  std::string corpusPath;       // int32 word ids, with -1 after each sentence
  std::string outputPath;       // receives float32 [kept words, dimensions]
  std::vector<int32_t> counts;  // by word id; a word with a count of 0 is left out
  int64_t dimensions = 0;
  int64_t window = 0;
  int64_t negatives = 0;
  int64_t epochs = 0;
  int64_t threads = 0;
  uint64_t seed = 0;
};

// Trains CBOW vectors, streaming the corpus from disk. The output's rows are in order of word id.
void trainWord2vec(const Word2vecOptions& options, const Progress& progress);

}  // namespace polyseme
