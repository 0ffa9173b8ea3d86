#include "binding/arguments.h"

#include "runtime/require.h"

namespace polyseme {
namespace {

uint64_t readSeed(const Fields& options) { return options.count("seed", UINT32_MAX); }

}  // namespace

TensorSource readTensorSource(const Fields& tensor) {
  TensorSource source;
  source.shape = tensor.counts("shape");
  if (tensor.has("values")) {
    source.values = tensor.float32Array("values");
  } else {
    source.path = tensor.string("path");
    source.dtype = tensor.string("dtype");
    source.byteOffset = tensor.count("byteOffset", int64_t{1} << 53);
  }
  return source;
}

NetworkSpec readNetworkSpec(const Fields& spec) {
  NetworkSpec result{.encoder = spec.object("encoder").toSettings(),
                     .rank = spec.has("rank") ? spec.count("rank") : 0,
                     .head = {},
                     .tensors = {},
                     .device = spec.string("device"),
                     .precision = spec.string("precision")};
  if (spec.has("head")) result.head = spec.object("head").toSettings();
  const auto tensors = spec.object("tensors");
  for (const auto& name : tensors.keys()) {
    result.tensors[name] = readTensorSource(tensors.object(name));
  }
  return result;
}

SchedulerOptions readSchedulerOptions(const Fields& options) {
  return {.threads = readThreads(options), .maxBatchTokens = options.count("maxBatchTokens")};
}

TrainingOptions readTrainingOptions(const Fields& options) {
  const auto trainable = options.strings("trainable");
  return {.trainable = {trainable.begin(), trainable.end()},
          .batchSequences = options.count("batchSequences"),
          .encoderLearningRate = options.number("encoderLearningRate"),
          .headLearningRate = options.number("headLearningRate"),
          .weightDecay = options.number("weightDecay"),
          .warmupShare = options.number("warmupShare"),
          .maxGradientNorm = options.number("maxGradientNorm"),
          .dropout = options.number("dropout"),
          .keepsOrder = options.has("keepsOrder") && options.boolean("keepsOrder"),
          .frozenRows = options.has("frozenRows") ? options.count("frozenRows") : 0};
}

TrainingSegment readTrainingSegment(const Fields& segment) {
  return {.epochs = segment.count("epochs"),
          .from = segment.has("from") ? segment.number("from") : 0,
          .to = segment.has("to") ? segment.number("to") : 1,
          .seed = readSeed(segment)};
}

Word2vecOptions readWord2vecOptions(const Fields& options) {
  return {.corpusPath = options.string("corpusPath"),
          .outputPath = options.string("outputPath"),
          .counts = options.int32Array("counts"),
          .dimensions = options.count("dimensions"),
          .window = options.count("window"),
          .negatives = options.count("negatives"),
          .epochs = options.count("epochs"),
          .threads = readThreads(options),
          .seed = readSeed(options)};
}

int readThreads(const Fields& options) {
  const auto threads = options.count("threads", 1024);
  require(threads > 0, "threads must be 1 or more");
  return static_cast<int>(threads);
}

}  // namespace polyseme
