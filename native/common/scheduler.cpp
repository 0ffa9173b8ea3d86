#include "common/scheduler.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

namespace polyseme {

Scheduler::Scheduler(const SchedulerOptions& options, Engine engine)
    : options_(options), engine_(std::move(engine)), batchTokens_(options.maxBatchTokens) {
  try {
    for (int64_t i = 0; i < options.threads; ++i) threads_.emplace_back([this] { work(); });
  } catch (...) {
    stop();  // a thread destroyed while it runs ends the process
    throw;
  }
}

Scheduler::~Scheduler() { stop(); }

void Scheduler::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (auto& thread : threads_) thread.join();
}

int64_t Scheduler::valueCount(const Batch& batch) const {
  return valuesBefore(batch, batch.sequenceCount());
}

void Scheduler::submit(const void* client, Batch batch, float* values, Done done) {
  const auto tokens = std::ssize(batch.tokens);
  auto request = std::make_shared<Request>();
  request->client = client;
  request->batch = std::move(batch);
  request->values = values;
  request->done = std::move(done);
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(request));
    queuedTokens_ += tokens;
    if (isLingering_) return;  // that thread takes the lock next, and wakes others if need be
  }
  wake_.notify_one();
}

void Scheduler::withdraw(const void* client) {
  std::unique_lock lock(mutex_);
  std::erase_if(queue_, [&](const auto& request) {
    if (request->client != client) return false;
    const auto& offsets = request->batch.tokenOffsets;
    queuedTokens_ -= offsets.back() - offsets[request->sequencesTaken];
    return true;
  });
  sliceEnded_.wait(lock, [&] { return !clientsServed_.contains(client); });
}

void Scheduler::work() {
  bool started = false;
  for (auto slices = take(); !slices.empty(); slices = take()) {
    std::exception_ptr error;
    try {
      if (!std::exchange(started, true)) engine_.startThread();
      compute(slices);
    } catch (...) {
      error = std::current_exception();
    }
    if (std::exchange(Sharer::current, nullptr) != nullptr) isSharing_ = false;
    for (const auto& slice : slices) finish(slice, error);
    const std::scoped_lock lock(mutex_);
    for (const auto& slice : slices)
      clientsServed_.erase(clientsServed_.find(slice.request->client));
    sliceEnded_.notify_all();
  }
}

// Waking a sleeping core adds a tenth to a sentence's time, and a caller's next one is often near.
// So one thread watches the queue for a moment before it sleeps.
void Scheduler::linger() {
  constexpr std::chrono::microseconds kLongest(400);
  if (queuedTokens_ > 0 || isLingering_.exchange(true)) return;
  const auto end = std::chrono::steady_clock::now() + kLongest;
  while (queuedTokens_ == 0 && std::chrono::steady_clock::now() < end) std::this_thread::yield();
  isLingering_ = false;
}

// Until the queue has work, helps any thread that asks.
void Scheduler::awaitWork(std::unique_lock<std::mutex>& lock) {
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !queue_.empty() || wantsHelp_; });
    wantsHelp_ = false;
    if (stopping_ || !queue_.empty()) return;
    lock.unlock();
    while (isSharing_ && queuedTokens_ == 0) helper_.help();
    lock.lock();
  }
}

// Waits for work. Returns none when the scheduler stops.
std::vector<Scheduler::Slice> Scheduler::take() {
  linger();
  std::unique_lock lock(mutex_);
  ++idleThreads_;
  awaitWork(lock);
  batchTokens_ = std::min(options_.maxBatchTokens, batchTokens_ + (batchTokens_ / 256) + 1);
  // A short queue is shared with the other idle threads, which cuts a small request's latency.
  auto budget = std::min(batchTokens_, queuedTokens_ / idleThreads_--);

  std::vector<Slice> slices;
  while (!stopping_ && !queue_.empty()) {
    const auto request = queue_.front();
    auto& next = request->sequencesTaken;
    const auto tokens = request->batch.tokensIn(next);
    if (!slices.empty() && tokens > budget) break;
    if (slices.empty() || slices.back().request != request) {
      slices.push_back({.request = request, .first = next, .end = next});
      clientsServed_.insert(request->client);
    }
    slices.back().end = ++next;
    budget -= tokens;
    queuedTokens_ -= tokens;
    if (next == request->batch.sequenceCount()) queue_.pop_front();
  }
  const bool isAlone = !slices.empty() && queue_.empty() && clientsServed_.size() == slices.size();
  if (isAlone && engine_.sharesSteps && idleThreads_ > 0) {
    Sharer::current = &helper_;
    isSharing_ = wantsHelp_ = true;
  }
  if (!queue_.empty() || wantsHelp_) wake_.notify_one();
  return slices;
}

// Slices never overlap, so their values are written without the lock.
void Scheduler::compute(const std::vector<Slice>& slices) {
  Batch merged;
  for (const auto& [request, first, end] : slices) {
    for (auto sequence = first; sequence < end; ++sequence) merged.append(request->batch, sequence);
  }
  auto slice = slices.begin();
  std::span<float> unwritten;  // of the slice before
  computeInParts(merged, [&](std::span<const float> values) {
    while (!values.empty()) {
      if (unwritten.empty()) {
        const auto& [request, first, end] = *slice++;
        unwritten = {request->values + valuesBefore(request->batch, first),
                     request->values + valuesBefore(request->batch, end)};
      }
      const auto count = std::min(values.size(), unwritten.size());
      std::ranges::copy(values.first(count), unwritten.begin());
      values = values.subspan(count);
      unwritten = unwritten.subspan(count);
    }
  });
}

void Scheduler::computeInParts(const Batch& batch, const ValueSink& deliver) {
  const auto sequences = batch.sequenceCount();
  try {
    engine_.compute(batch, deliver);
    return;
  } catch (const OutOfMemory&) {
    if (sequences == 1) throw;
    const std::scoped_lock lock(mutex_);
    batchTokens_ = std::min<int64_t>(batchTokens_, std::ssize(batch.tokens) / 2);
  }
  std::array<Batch, 2> halves;
  for (size_t i = 0; i < sequences; ++i) halves[i < sequences / 2 ? 0 : 1].append(batch, i);
  for (const auto& half : halves) computeInParts(half, deliver);
}

void Scheduler::finish(const Slice& slice, const std::exception_ptr& error) {
  auto& request = *slice.request;
  {
    const std::scoped_lock lock(mutex_);
    if (error) request.error = error;
    request.sequencesDone += slice.end - slice.first;
    if (request.sequencesDone < request.batch.sequenceCount()) return;
  }
  request.done(request.error);
}

int64_t Scheduler::valuesBefore(const Batch& batch, size_t sequence) const {
  const auto targets = batch.targetOffsets[sequence];
  return engine_.valuesPerTarget > 0 ? targets * engine_.valuesPerTarget
                                     : batch.candidateOffsets[targets];
}

}  // namespace polyseme
