#include "binding/arguments.h"

#include "runtime/require.h"

namespace polyseme {
namespace {

ElmoConfig readElmo(const Fields& encoder) {
  return {.cnn = {.characterWidth = encoder.count("characterWidth"),
                  .maxCharacters = encoder.count("maxCharacters", 1024),
                  .filterWidths = encoder.counts("filterWidths"),
                  .filterCounts = encoder.counts("filterCounts"),
                  .usesTanh = encoder.boolean("usesTanh"),
                  .highways = encoder.count("highways")},
          .lstm = {.cells = encoder.count("cells"),
                   .projection = encoder.count("projection"),
                   .cellClip = encoder.number("cellClip"),
                   .projectionClip = encoder.number("projectionClip")},
          .layers = encoder.count("layers"),
          .hasResiduals = encoder.boolean("hasResiduals"),
          .hidesTargets = encoder.boolean("hidesTargets")};
}

decltype(NetworkSpec::encoder) readEncoder(const Fields& encoder) {
  const auto kind = encoder.string("kind");
  if (kind == "elmo") return readElmo(encoder);
  if (kind == "static") {
    return StaticVectorsConfig{.vocabularySize = encoder.count("vocabularySize"),
                               .width = encoder.count("width")};
  }
  if (kind == "bilstm") {
    return BilstmConfig{.vocabularySize = encoder.count("vocabularySize"),
                        .width = encoder.count("width"),
                        .cells = encoder.count("cells"),
                        .layers = encoder.count("layers")};
  }
  require(kind == "transformer", "an encoder's kind must be transformer, bilstm, elmo or static");
  return TransformerConfig{
      .vocabularySize = encoder.count("vocabularySize"),
      .hidden = encoder.count("hidden"),
      .layers = encoder.count("layers"),
      .heads = encoder.count("heads"),
      .intermediate = encoder.count("intermediate"),
      .positions = encoder.count("positions"),
      .firstPosition = encoder.count("firstPosition"),
      .tokenTypes = encoder.count("tokenTypes"),
      .distanceBuckets = encoder.count("distanceBuckets"),
      .epsilon = encoder.number("epsilon"),
      .separatorId = static_cast<int32_t>(encoder.count("separatorId")),
      .outputLayers = encoder.count("outputLayers"),
      .outputStep = encoder.has("outputStep") ? encoder.count("outputStep") : 1,
      .appendSentence = encoder.boolean("appendSentence"),
      .marksCapitals = encoder.has("marksCapitals") && encoder.boolean("marksCapitals")};
}

HeadConfig readHead(const Fields& head) {
  return {.kind = head.has("kind") ? head.string("kind") : "softmax",
          .classes = head.count("classes"),
          .parts = head.count("parts")};
}

uint64_t readSeed(const Fields& options) { return options.count("seed", UINT32_MAX); }

}  // namespace

Batch readBatch(const Fields& batch) {
  const bool isLabelled = batch.has("weights");
  return {.tokens = batch.int32Array("tokens"),
          .tokenOffsets = batch.int32Array("tokenOffsets"),
          .targetOffsets = batch.int32Array("targetOffsets"),
          .targetStarts = batch.int32Array("targetStarts"),
          .targetEnds = batch.int32Array("targetEnds"),
          .candidateOffsets = batch.int32Array("candidateOffsets"),
          .candidates = batch.int32Array("candidates"),
          .labels = isLabelled ? batch.float32Array("labels") : std::vector<float>(),
          .weights = isLabelled ? batch.float32Array("weights") : std::vector<float>()};
}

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
  NetworkSpec result{.encoder = readEncoder(spec.object("encoder")),
                     .rank = spec.has("rank") ? spec.count("rank") : 0,
                     .head = {},
                     .tensors = {},
                     .device = spec.string("device"),
                     .precision = spec.string("precision")};
  if (spec.has("head")) result.head = readHead(spec.object("head"));
  const auto tensors = spec.object("tensors");
  for (const auto& name : tensors.keys()) {
    result.tensors[name] = readTensorSource(tensors.object(name));
  }
  return result;
}

SchedulerOptions readSchedulerOptions(const Fields& options) {
  return {.threads = readThreads(options),
          .maxBatchTokens = options.count("maxBatchTokens"),
          .maxQueuedTokens = options.count("maxQueuedTokens")};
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
          .definitions = options.has("definitions")
                             ? std::optional(readBatch(options.object("definitions")))
                             : std::nullopt};
}

Stint readStint(const Fields& stint) {
  return {.epochs = stint.count("epochs"),
          .from = stint.has("from") ? stint.number("from") : 0,
          .to = stint.has("to") ? stint.number("to") : 1,
          .seed = readSeed(stint)};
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
