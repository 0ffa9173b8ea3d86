#pragma once

#include <napi.h>

#include <functional>
#include <memory>

namespace polyseme {

// The way back from native threads to the JavaScript thread, and the owner of those threads'
// lifetime: `stopThreads` runs once, on the JavaScript thread, when the mailbox is closed or when
// its worker or process ends. Threads may post until it returns.
class Mailbox {
 public:
  using Message = std::function<void()>;

  static std::shared_ptr<Mailbox> open(Napi::Env env, std::function<void()> stopThreads);
  // For process.exit(), which would otherwise unload LibTorch under threads that still use it.
  static void stopAllThreads();

  void post(Message message) const;  // from any thread

  // These three belong to the JavaScript thread.
  void keepProcessAlive(bool keep) const;
  void close();
  [[nodiscard]] bool isOpen() const { return isOpen_; }

 private:
  void stopThreads();

  napi_env env_ = nullptr;
  napi_threadsafe_function channel_ = nullptr;
  std::function<void()> stopThreads_;
  bool isOpen_ = true;
};

}  // namespace polyseme
