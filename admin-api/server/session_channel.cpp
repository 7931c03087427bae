#include <atomic>

#include "admin-api/server/session.hpp"
#include "base/invariant.hpp"

// How a route's answer gets back to its session.
namespace admin_api::server {

namespace {

/// Touches its session only on the server's thread, so that no other thread can destroy it.
class SessionChannel final : public Reply::Channel {
 public:
  SessionChannel(std::shared_ptr<Mailbox> mailbox, std::weak_ptr<Session> session)
      : mailbox_(std::move(mailbox)), session_(std::move(session)) {}
  ~SessionChannel() override {
    try {
      if (!answered_ && deliver(internal_error(), nullptr)) {
        base::log::error("admin API: a request was dropped without an answer");
      }
    } catch (...) {
      base::invariant(false, "there is memory for a short reply");
    }
  }

  void send(Response response) override { deliver(std::move(response), nullptr); }

  std::shared_ptr<ResponseStream> stream(Response head, StreamSettings settings) override {
    auto pipe = std::make_shared<Pipe>(settings, std::exchange(head.body, {}),
                                       [mailbox = mailbox_, weak = session_] {
                                         mailbox->post([weak] {
                                           if (const auto session = weak.lock())
                                             session->stream_has_news();
                                         });
                                       });
    if (!deliver(std::move(head), pipe)) pipe->end(Pipe::State::broken);
    return std::make_shared<PipeWriter>(std::move(pipe));
  }

 private:
  bool deliver(Response response, std::shared_ptr<Pipe> pipe) {
    if (answered_.exchange(true)) return false;
    return mailbox_->post(
        [weak = session_, response = std::move(response), pipe = std::move(pipe)]() mutable {
          if (const auto session = weak.lock()) return session->answer(std::move(response), pipe);
          if (pipe) pipe->end(Pipe::State::broken);
        });
  }

  std::shared_ptr<Mailbox> mailbox_;
  std::weak_ptr<Session> session_;
  std::atomic<bool> answered_ = false;
};

}  // namespace

void Session::dispatch() {
  site_.handlers.handle(std::move(parser_->request),
                        Reply(std::make_shared<SessionChannel>(site_.mailbox, weak_from_this())));
}

}  // namespace admin_api::server
