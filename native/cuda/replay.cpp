#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAGuard.h>

#include <map>
#include <mutex>
#include <thread>

#include "cuda/gpu.h"
#include "runtime/silence.h"

namespace polyseme::cuda {
namespace {

// A process can record only one graph at a time, and each graph registers with shared objects.
std::mutex recording;

class Graph {
 public:
  Graph(std::vector<at::Tensor> inputs, const std::function<at::Tensor()>& compute)
      : inputs_(std::move(inputs)) {
    c10::cuda::getCurrentCUDAStream().synchronize();
    // Whatever is queued on the stream gets recorded, and no one else takes one of high priority.
    static std::map<c10::DeviceIndex, c10::cuda::CUDAStream> streams;
    const auto device = inputs_[0].device().index();
    const auto stream =
        streams.try_emplace(device, c10::cuda::getStreamFromPool(true, device)).first->second;
    const c10::cuda::CUDAStreamGuard onStream(stream);
    compute();  // kernels and work spaces are set up on first use, which cannot be recorded
    stream.synchronize();

    graph_.capture_begin({}, cudaStreamCaptureModeThreadLocal);
    try {
      output_ = compute();
    } catch (...) {
      const Silence silence;  // it warns of an empty graph
      graph_.capture_end();
      throw;
    }
    graph_.capture_end();
  }

  at::Tensor run(const std::vector<at::Tensor>& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs_[i].copy_(inputs[i]);
    // CUDAGraph::replay would also advance the random generator, which all threads share.
    C10_CUDA_CHECK(
        cudaGraphLaunch(graph_.raw_cuda_graph_exec(), c10::cuda::getCurrentCUDAStream()));
    return output_;
  }

 private:
  at::cuda::CUDAGraph graph_;
  std::vector<at::Tensor> inputs_;  // the graph reads and writes these very tensors
  at::Tensor output_;
};

class Graphs {
 public:
  Graphs() = default;
  Graphs(const Graphs&) = delete;
  Graphs& operator=(const Graphs&) = delete;
  ~Graphs() {
    const std::scoped_lock lock(recording);
    graphs_.clear();
  }

  // Null when there is no memory to record it.
  Graph* find(const std::vector<at::Tensor>& inputs, const std::function<at::Tensor()>& compute) {
    Key key{std::this_thread::get_id(), {}};
    for (const auto& input : inputs) key.second.push_back(input.size(0));
    const std::scoped_lock lock(recording);
    auto [entry, isNew] = graphs_.try_emplace(key);
    try {
      if (isNew) entry->second = std::make_unique<Graph>(inputs, compute);
    } catch (const c10::OutOfMemoryError&) {
      return nullptr;
    }
    return entry->second.get();
  }

 private:
  using Key = std::pair<std::thread::id, std::vector<int64_t>>;
  std::map<Key, std::unique_ptr<Graph>> graphs_;
};

}  // namespace

Replay makeReplay() {
  return [graphs = std::make_shared<Graphs>()](const auto& inputs, const auto& compute) {
    auto* graph = graphs->find(inputs, compute);
    return graph != nullptr ? graph->run(inputs) : compute();
  };
}

void returnFreedMemory() {
  const std::scoped_lock lock(recording);
  try {
    c10::cuda::CUDACachingAllocator::emptyCache();
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): a broken GPU fails each call too
  }
}

}  // namespace polyseme::cuda
