#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/batch.h"

namespace polyseme {

struct SchedulerOptions {
  int64_t threads = 1;
  int64_t maxBatchTokens = 0;
  int64_t maxQueuedTokens = 0;
};

// Cuts and merges requests into batches of a token budget, and computes those on threads of its
// own, first come first served. It knows nothing of tensors or JavaScript.
class Scheduler {
 public:
  struct Engine {
    std::function<void()> startThread;
    std::function<std::vector<float>(const Batch&)> compute;
    int64_t valuesPerTarget = 0;  // 0: one value a candidate
  };
  // Called once, on a scheduler thread, with the request's values or with an error.
  using Done = std::function<void(std::vector<float> values, std::exception_ptr error)>;

  Scheduler(const SchedulerOptions& options, Engine engine);
  ~Scheduler();  // finishes the batches that are running, and drops the rest
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  // False when the queue is full. An empty queue takes a request of any size.
  [[nodiscard]] bool trySubmit(Batch batch, Done done);

 private:
  struct Request {
    Batch batch;
    Done done;
    std::vector<float> values;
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
  std::vector<Slice> take();
  void compute(const std::vector<Slice>& slices) const;
  void finish(const Slice& slice, const std::exception_ptr& error);
  [[nodiscard]] int64_t valuesBefore(const Batch& batch, size_t sequence) const;

  SchedulerOptions options_;
  Engine engine_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::shared_ptr<Request>> queue_;
  int64_t queuedTokens_ = 0;
  int64_t idleThreads_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace polyseme
