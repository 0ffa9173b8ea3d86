// Drives the scheduler from many threads with a made-up engine. scripts/sanitize.mjs builds it
// with ThreadSanitizer.
#include "common/scheduler.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <random>

using namespace polyseme;

namespace {

constexpr int kRounds = 200;
constexpr int kCallers = 3;
constexpr int kRequestsPerCaller = 20;
constexpr int32_t kPoison = 0;  // a token that fails its batch
constexpr int kLongestSequence = 6;
constexpr int kTokensThatFit = 12;

void check(bool condition, const char* fault) {
  if (condition) return;
  std::cerr << "Scheduler: " << fault << "\n";
  std::abort();
}

struct Call {
  std::vector<float> expected;
  std::vector<float> values;
  bool isPoisoned = false;
  bool hasFailed = false;
  std::atomic<int> answers = 0;
};

// Answers each candidate with the sum of itself and its target's token.
std::vector<float> answer(const Batch& batch) {
  std::vector<float> values;
  for (size_t sequence = 0; sequence < batch.sequenceCount(); ++sequence) {
    for (auto t = batch.targetOffsets[sequence]; t < batch.targetOffsets[sequence + 1]; ++t) {
      const auto token = batch.tokens[batch.tokenOffsets[sequence] + batch.targetStarts[t]];
      for (auto c = batch.candidateOffsets[t]; c < batch.candidateOffsets[t + 1]; ++c) {
        values.push_back(static_cast<float>(token + batch.candidates[c]));
      }
    }
  }
  return values;
}

bool isPoisoned(const Batch& batch) { return std::ranges::count(batch.tokens, kPoison) > 0; }

void compute(const Batch& batch, const ValueSink& deliver) {
  if (batch.tokens.size() > kTokensThatFit) throw OutOfMemory("too large");
  if (isPoisoned(batch)) throw std::runtime_error("poisoned");
  // Copied in shared steps, which a helper must neither miss nor repeat.
  const auto values = answer(batch);
  std::vector<float> copy(values.size());
  constexpr int kSteps = 20;
  for (int step = 0; step < kSteps; ++step) {
    shareRange(std::ssize(values), 1, [&](int64_t first, int64_t count) {
      for (auto i = first; i < first + count; ++i) copy[i] += i % kSteps == step ? values[i] : 0;
      std::this_thread::yield();
    });
  }
  deliver(copy);
}

Batch randomBatch(std::mt19937& random, bool mayBePoisoned) {
  const auto upTo = [&](int most) { return static_cast<int32_t>(1 + (random() % most)); };
  Batch batch;
  for (auto sequences = upTo(8); sequences > 0; --sequences) {
    const auto length = upTo(kLongestSequence);
    for (int i = 0; i < length; ++i) {
      batch.tokens.push_back(mayBePoisoned && upTo(100) == 1 ? kPoison : upTo(100'000));
    }
    for (auto targets = upTo(3); targets > 0; --targets) {
      batch.targetEnds.push_back(upTo(length));
      batch.targetStarts.push_back(batch.targetEnds.back() - 1);
      for (auto count = upTo(4); count > 0; --count) batch.candidates.push_back(upTo(100));
      batch.candidateOffsets.push_back(static_cast<int32_t>(batch.candidates.size()));
    }
    batch.tokenOffsets.push_back(static_cast<int32_t>(batch.tokens.size()));
    batch.targetOffsets.push_back(static_cast<int32_t>(batch.targetCount()));
  }
  return batch;
}

// The calls' own address stands for their client.
void submit(Scheduler& scheduler, std::vector<Call>& calls, int seed, bool mayBePoisoned) {
  std::mt19937 random(seed);
  for (auto& call : calls) {
    auto batch = randomBatch(random, mayBePoisoned);
    call.expected = answer(batch);
    call.isPoisoned = isPoisoned(batch);
    call.values.resize(scheduler.valueCount(batch));
    scheduler.submit(&calls, std::move(batch), call.values.data(), [&call](const auto& error) {
      call.hasFailed = error != nullptr;
      ++call.answers;
      call.answers.notify_one();
    });
  }
}

// A request may fail for another's poison, as they share a batch.
void checkAnswers(const std::vector<Call>& calls, bool mayFail) {
  for (const auto& call : calls) {
    check(call.answers <= 1, "a request was answered twice");
    if (call.answers == 0) continue;
    check(call.hasFailed || !call.isPoisoned, "a failure was lost");
    check(call.hasFailed ? mayFail : call.values == call.expected, "a request got a wrong answer");
  }
}

// Some callers wait for their answers, and some withdraw at once and free their memory. The last
// requests are still there when the scheduler ends.
void runRound(int round) {
  const bool hasPoison = round % 3 == 0;
  std::vector<Call> lastCalls(kRequestsPerCaller);
  {
    Scheduler scheduler({.threads = 1 + (round % 5), .maxBatchTokens = 1 + (round % 31)},
                        {.startThread = [] {}, .compute = compute, .sharesSteps = true});
    const auto call = [&](int seed) {
      std::vector<Call> calls(kRequestsPerCaller);
      submit(scheduler, calls, seed, hasPoison);
      for (size_t i = 0; seed % 2 == 0 && i < calls.size(); ++i) calls[i].answers.wait(0);
      scheduler.withdraw(&calls);
      checkAnswers(calls, hasPoison);
    };
    std::vector<std::jthread> callers;
    for (int i = 0; i < kCallers; ++i) callers.emplace_back(call, (round * kCallers) + i);
    callers.clear();
    submit(scheduler, lastCalls, round, hasPoison);
  }
  checkAnswers(lastCalls, hasPoison);
}

}  // namespace

int main() {
  for (int round = 0; round < kRounds; ++round) runRound(round);
  std::cout << "The scheduler passed " << kRounds << " rounds.\n";
}
