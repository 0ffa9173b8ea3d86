#pragma once

#include "binding/fields.h"
#include "runtime/network.h"
#include "runtime/scheduler.h"
#include "runtime/trainer.h"
#include "word2vec/word2vec.h"

// The C++ side of the types in src/models/addon.ts.
namespace polyseme {

Batch readBatch(const Fields& batch);
TensorSource readTensorSource(const Fields& tensor);
NetworkSpec readNetworkSpec(const Fields& spec);
SchedulerOptions readSchedulerOptions(const Fields& options);
TrainingOptions readTrainingOptions(const Fields& options);
Stint readStint(const Fields& stint);
Word2vecOptions readWord2vecOptions(const Fields& options);
int readThreads(const Fields& options);

}  // namespace polyseme
