#include "common/service.h"

#include <map>
#include <mutex>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace polyseme {

void returnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  returnDeviceMemory();
}

Service::Service(const OpenedNetwork& network, const SchedulerOptions& options)
    : limits(network.limits),
      scheduler({.threads = options.threads,
                 .maxBatchTokens = options.maxBatchTokens * limits.budgetFactor},
                network.engine) {}

std::shared_ptr<Service> Service::open(const NetworkSpec& spec, const SchedulerOptions& options,
                                       const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Service>> named;
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(named, [](const auto& entry) { return entry.second.expired(); });
    if (auto service = named[name].lock()) return service;
  }
  auto service = std::make_shared<Service>(openNetwork(spec), options);
  returnFreedMemory();  // of the weights as they were before rounding
  const std::scoped_lock lock(mutex);
  if (!name.empty()) named[name] = service;
  return service;
}

}  // namespace polyseme
