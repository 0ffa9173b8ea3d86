#include "runtime/service.h"

#include <map>
#include <mutex>

#include "runtime/memory.h"

namespace polyseme {

Service::Service(const std::shared_ptr<const Network>& network, const SchedulerOptions& options)
    : limits(network->limits()),
      scheduler({.threads = options.threads,
                 .maxBatchTokens = options.maxBatchTokens * limits.budgetFactor},
                {.startThread = [network] { network->backend().joinThread(); },
                 .compute = [network](const Batch& batch,
                                      const ValueSink& deliver) { network->infer(batch, deliver); },
                 .valuesPerTarget = network->valuesPerTarget()}) {}

std::shared_ptr<Service> Service::open(const NetworkSpec& spec, const SchedulerOptions& options,
                                       const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Service>> named;
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(named, [](const auto& entry) { return entry.second.expired(); });
    if (auto service = named[name].lock()) return service;
  }
  const Backend backend(spec.device, spec.precision);
  Weights weights(spec.tensors, backend.device());
  auto service =
      std::make_shared<Service>(std::make_shared<const Network>(spec, weights, backend), options);
  returnFreedMemory();  // of the weights as they were before rounding
  const std::scoped_lock lock(mutex);
  if (!name.empty()) named[name] = service;
  return service;
}

}  // namespace polyseme
