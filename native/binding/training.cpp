#include "binding/training.h"

#include <mutex>

#include "binding/arguments.h"
#include "binding/job.h"
#include "common/errors.h"
#include "runtime/trainer.h"

namespace polyseme {
namespace {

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

// { name: { shape, values } }, or with byteOffset in place of values for tensors in a file.
MakeValue tensorsResult(TensorSources tensors) {
  return [tensors = std::move(tensors)](Napi::Env env) {
    auto result = Napi::Object::New(env);
    for (const auto& [name, source] : tensors) {
      auto shape = Napi::Array::New(env);
      for (const auto size : source.shape) shape[shape.Length()] = size;
      auto tensor = Napi::Object::New(env);
      tensor["shape"] = shape;
      if (source.path.empty()) {
        tensor["values"] = toTypedArray(env, source.values);
      } else {
        tensor["byteOffset"] = source.byteOffset;
      }
      result[name] = tensor;
    }
    return result;
  };
}

MakeValue copiesResult(const NamedTensors& tensors) {
  TensorSources copies;
  for (const auto& [name, tensor] : tensors) {
    copies[name].shape = tensor.sizes().vec();
    copies[name].values = download(tensor);
  }
  return tensorsResult(std::move(copies));
}

// Jobs take turns, and each keeps the trainer alive while it runs.
struct SharedTrainer {
  SharedTrainer(const NetworkSpec& spec, const TrainingOptions& options) : trainer(spec, options) {}

  Trainer trainer;
  std::mutex turn;
};

Napi::Value toHandle(Napi::Env env, std::shared_ptr<SharedTrainer> opened, int threads) {
  const auto slot = std::make_shared<std::shared_ptr<SharedTrainer>>(std::move(opened));
  const auto start = [slot, threads](Napi::Env callEnv, auto work) {
    require(*slot != nullptr, "the trainer is closed");
    return startJob(callEnv, threads,
                    [shared = *slot, work = std::move(work)](const Progress& progress) {
                      const std::scoped_lock lock(shared->turn);
                      return work(shared->trainer, progress);
                    });
  };

  auto handle = Napi::Object::New(env);
  handle["train"] = toFunction(env, [start](const Napi::CallbackInfo& call) {
    return start(call.Env(),
                 [examples = Fields(call[0], "examples").toBatch(),
                  segment = readTrainingSegment({call[1], "segment"})](
                     Trainer& trainer, const Progress& progress) -> MakeValue {
                   trainer.train(examples, segment, progress);
                   return [](Napi::Env resultEnv) { return resultEnv.Undefined(); };
                 });
  });
  handle["tensors"] = toFunction(env, [start](const Napi::CallbackInfo& call) {
    return start(call.Env(), [](Trainer& trainer, const Progress&) {
      return copiesResult(trainer.parameters());
    });
  });
  handle["save"] = toFunction(env, [start](const Napi::CallbackInfo& call) {
    const Fields options(call[0], "options");
    return start(call.Env(),
                 [path = options.string("path"), withOptimiser = options.boolean("withOptimiser")](
                     Trainer& trainer, const Progress&) {
                   return tensorsResult(
                       writeTensors(withOptimiser ? trainer.state() : trainer.parameters(), path));
                 });
  });
  handle["close"] = toFunction(env, [slot](const Napi::CallbackInfo& call) {
    slot->reset();
    return call.Env().Undefined();
  });
  return handle;
}

}  // namespace

Napi::Value gradients(const Napi::CallbackInfo& call) {
  const Fields options(call[2], "options");
  return startJob(
      call.Env(), readThreads(options),
      [spec = readNetworkSpec({call[0], "spec"}), examples = Fields(call[1], "examples").toBatch(),
       training = readTrainingOptions(options)](const Progress&) {
        return copiesResult(Trainer(spec, training).gradients(examples));
      });
}

Napi::Value openTrainer(const Napi::CallbackInfo& call) {
  const Fields options(call[1], "options");
  const auto threads = readThreads(options);
  return startJob(call.Env(), threads,
                  [spec = readNetworkSpec({call[0], "spec"}),
                   training = readTrainingOptions(options), threads](const Progress&) -> MakeValue {
                    return [shared = std::make_shared<SharedTrainer>(spec, training),
                            threads](Napi::Env env) { return toHandle(env, shared, threads); };
                  });
}

}  // namespace polyseme
