#include "binding/mailbox.h"

#include <map>
#include <utility>

namespace polyseme {
namespace {

// Each worker has a JavaScript thread of its own, and so a list of its own.
auto& mailboxes() {
  thread_local std::map<void*, std::shared_ptr<Mailbox>> open;
  return open;
}

void deliver(napi_env env, napi_value /*callback*/, void* /*context*/, void* data) {
  const std::unique_ptr<Mailbox::Message> message(static_cast<Mailbox::Message*>(data));
  if (env == nullptr) return;  // the environment is gone
  try {
    (*message)();
  } catch (...) {  // NOLINT(bugprone-empty-catch): only a dying worker fails here, and none listens
  }
}

}  // namespace

std::shared_ptr<Mailbox> Mailbox::open(Napi::Env env, std::function<void()> stopThreads) {
  auto mailbox = std::make_shared<Mailbox>();
  mailbox->env_ = env;
  mailbox->stopThreads_ = std::move(stopThreads);
  const auto finalise = [](napi_env /*env*/, void* key, void* /*hint*/) {
    const auto entry = mailboxes().extract(key);
    entry.mapped()->isOpen_ = false;
    entry.mapped()->stopThreads();
  };
  const auto status = napi_create_threadsafe_function(
      env, nullptr, nullptr, Napi::String::New(env, "polyseme"), /*max_queue_size=*/0,
      /*initial_thread_count=*/1, mailbox.get(), finalise, nullptr, deliver, &mailbox->channel_);
  if (status != napi_ok) throw Napi::Error::New(env);
  return mailboxes()[mailbox.get()] = mailbox;
}

void Mailbox::stopAllThreads() {
  for (const auto& [key, mailbox] : mailboxes()) {
    mailbox->stopThreads();
    mailbox->close();
  }
}

void Mailbox::post(Message message) const {
  auto* owned = new Message(std::move(message));  // deliver() frees it
  if (napi_call_threadsafe_function(channel_, owned, napi_tsfn_nonblocking) != napi_ok)
    delete owned;
}

void Mailbox::keepProcessAlive(bool keep) const {
  if (isOpen_)
    (keep ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env_, channel_);
}

void Mailbox::close() {
  if (std::exchange(isOpen_, false)) napi_release_threadsafe_function(channel_, napi_tsfn_release);
}

void Mailbox::stopThreads() {
  if (stopThreads_) std::exchange(stopThreads_, nullptr)();
}

}  // namespace polyseme
