#pragma once

#include <memory>
#include <string>

#include "runtime/network.h"
#include "runtime/scheduler.h"

namespace polyseme {

// A network with the threads that compute it.
struct Service {
  Service(const std::shared_ptr<const Network>& network, const SchedulerOptions& options);

  // Services that are opened under one name while the first lives are the same one, so that worker
  // threads share its weights and its batches. An empty name is never shared.
  static std::shared_ptr<Service> open(const NetworkSpec& spec, const SchedulerOptions& options,
                                       const std::string& name);

  BatchLimits limits;
  Scheduler scheduler;
};

}  // namespace polyseme
