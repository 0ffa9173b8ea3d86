#pragma once

#include <memory>
#include <string>

#include "common/scheduler.h"
#include "common/spec.h"

namespace polyseme {

struct OpenedNetwork {
  BatchLimits limits;
  Scheduler::Engine engine;
};

OpenedNetwork opened(auto network, std::function<void()> startThread) {
  return {
      .limits = network->limits(),
      .engine = {.startThread = std::move(startThread),
                 .compute = [network](const Batch& batch,
                                      const ValueSink& deliver) { network->infer(batch, deliver); },
                 .valuesPerTarget = network->valuesPerTarget()}};
}

// Each addon defines these two.
OpenedNetwork openNetwork(const NetworkSpec& spec);
void returnDeviceMemory();

// glibc keeps what each thread freed in an arena of its own, where closed models would pile up.
void returnFreedMemory();

// A network with the threads that compute it.
struct Service {
  Service(const OpenedNetwork& network, const SchedulerOptions& options);

  // Services that are opened under one name while the first lives are the same one, so that worker
  // threads share its weights and its batches. An empty name is never shared.
  static std::shared_ptr<Service> open(const NetworkSpec& spec, const SchedulerOptions& options,
                                       const std::string& name);

  BatchLimits limits;
  Scheduler scheduler;
};

}  // namespace polyseme
