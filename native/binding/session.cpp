#include "binding/session.h"

#include <map>

#include "binding/fields.h"
#include "binding/mailbox.h"
#include "binding/results.h"
#include "common/errors.h"

namespace polyseme {
namespace {

// Used on the JavaScript thread only.
class Session : public std::enable_shared_from_this<Session> {
 public:
  explicit Session(std::shared_ptr<Service> service) : service_(std::move(service)) {}

  void start(Napi::Env env) {
    mailbox_ = Mailbox::open(env, [self = shared_from_this()] {
      self->service_->scheduler.withdraw(self.get());
      self->service_.reset();
      self->pending_.clear();
      returnFreedMemory();
    });
    mailbox_->keepProcessAlive(false);
  }

  // A promise of the values.
  Napi::Value submit(const Napi::CallbackInfo& call) {
    auto batch = Fields(call[0], "batch").toBatch();
    require(!isClosing_ && mailbox_->isOpen(), "the network is closed");
    batch.validate(service_->limits);
    auto& scheduler = service_->scheduler;

    // The threads write straight into the array, which JavaScript sees only once it is full.
    auto values = Napi::Float32Array::New(call.Env(), scheduler.valueCount(batch));
    const auto promise = Napi::Promise::Deferred::New(call.Env());
    const auto id = nextId_++;
    pending_.emplace(id, Pending{.promise = promise, .values = Napi::Persistent(values)});
    scheduler.submit(
        this, std::move(batch), values.Data(), [this, id](const std::exception_ptr& error) {
          mailbox_->post([self = shared_from_this(), id, error] { self->answer(id, error); });
        });
    mailbox_->keepProcessAlive(true);
    return promise.Promise();
  }

  void close() {
    isClosing_ = true;
    if (pending_.empty()) mailbox_->close();
  }

 private:
  struct Pending {
    Napi::Promise::Deferred promise;
    Napi::Reference<Napi::Float32Array> values;
  };

  void answer(uint64_t id, const std::exception_ptr& error) {
    const auto entry = pending_.extract(id);
    if (pending_.empty()) mailbox_->keepProcessAlive(false);
    if (isClosing_) close();
    if (!entry) return;
    settle(entry.mapped().promise, error, [&](Napi::Env) { return entry.mapped().values.Value(); });
  }

  std::shared_ptr<Service> service_;
  std::shared_ptr<Mailbox> mailbox_;
  std::map<uint64_t, Pending> pending_;
  uint64_t nextId_ = 0;
  bool isClosing_ = false;
};

}  // namespace

Napi::Value openSession(Napi::Env env, std::shared_ptr<Service> service) {
  const auto owner = std::make_shared<Session>(std::move(service));
  owner->start(env);
  // When JavaScript lets go of both functions, this closes the session.
  const std::shared_ptr<Session> session(owner.get(), [owner](Session*) { owner->close(); });

  auto handle = Napi::Object::New(env);
  handle["submit"] =
      toFunction(env, [session](const Napi::CallbackInfo& call) { return session->submit(call); });
  handle["close"] = toFunction(env, [session](const Napi::CallbackInfo& call) {
    session->close();
    return call.Env().Undefined();
  });
  return handle;
}

}  // namespace polyseme
