#pragma once

#include "binding/fields.h"
#include "runtime/network.h"
#include "runtime/scheduler.h"
#include "runtime/trainer.h"
#include "word2vec/word2vec.h"

// The C++ side of the types in src/engine/addon.ts.
namespace polyseme {

TensorSource readTensorSource(const Fields& tensor);
NetworkSpec readNetworkSpec(const Fields& spec);
SchedulerOptions readSchedulerOptions(const Fields& options);
TrainingOptions readTrainingOptions(const Fields& options);
TrainingSegment readTrainingSegment(const Fields& segment);
Word2vecOptions readWord2vecOptions(const Fields& options);
int readThreads(const Fields& options);

}  // namespace polyseme
