#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <stdexcept>
#include <thread>
#include <vector>

#include "common/batch.h"
#include "common/helper.h"

namespace polyseme {

struct SchedulerOptions {
  int64_t threads = 1;
  int64_t maxBatchTokens = 0;
};

// An engine throws this when a smaller batch might fit.
struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Cuts and merges requests into batches of a token budget, and computes those on threads of its
// own, first come first served. It knows nothing of tensors or JavaScript. Its callers bound how
// many requests they have waiting.
class Scheduler {
 public:
  struct Engine {
    std::function<void()> startThread;
    std::function<void(const Batch&, const ValueSink&)> compute;
    int64_t valuesPerTarget = 0;  // 0: one value a candidate
    bool sharesSteps = false;     // by shareRange, so an idle thread can help with a lone batch
  };
  // Called once, on a scheduler thread, when a request's values are written or it has failed.
  using Done = std::function<void(std::exception_ptr error)>;

  Scheduler(const SchedulerOptions& options, Engine engine);
  ~Scheduler();  // finishes the batches that are running, and drops the rest
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  [[nodiscard]] int64_t valueCount(const Batch& batch) const;
  // `values` has room for valueCount(batch), and lives until `done` is called or the client
  // withdraws.
  void submit(const void* client, Batch batch, float* values, Done done);
  // Drops a client's waiting requests, and returns once no thread is at work on one of them.
  void withdraw(const void* client);

 private:
  struct Request {
    const void* client = nullptr;
    Batch batch;
    Done done;
    float* values = nullptr;
    std::exception_ptr error;
    size_t sequencesTaken = 0;
    size_t sequencesDone = 0;
  };
  // Sequences [first, end) of a request.
  struct Slice {
    std::shared_ptr<Request> request;
    size_t first;
    size_t end;
  };

  void work();
  void stop();
  void linger();
  void awaitWork(std::unique_lock<std::mutex>& lock);
  std::vector<Slice> take();
  void compute(const std::vector<Slice>& slices);
  void computeInParts(const Batch& batch, const ValueSink& deliver);
  void finish(const Slice& slice, const std::exception_ptr& error);
  [[nodiscard]] int64_t valuesBefore(const Batch& batch, size_t sequence) const;

  SchedulerOptions options_;
  Engine engine_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable sliceEnded_;
  std::multiset<const void*> clientsServed_;  // once for each slice that a thread holds
  std::deque<std::shared_ptr<Request>> queue_;
  int64_t batchTokens_;  // falls when memory runs out, and creeps back to the maximum
  std::atomic<int64_t> queuedTokens_ = 0;  // changed under the lock, watched without it
  std::atomic<bool> isLingering_ = false;
  int64_t idleThreads_ = 0;
  Helper helper_;
  std::atomic<bool> isSharing_ = false;  // one batch at a time
  bool wantsHelp_ = false;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace polyseme
