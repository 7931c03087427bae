#include <fmt/core.h>

#include "switch/bank_message.hpp"
#include "switch/exchange.hpp"

namespace switching {

void Exchange::take_transfer(const Arrival& arrival) {
  const MessageKind kind = arrival.inbound.kind;
  if (!settings_.bank || services_.partner == nullptr) {
    return refuse(arrival, issuing::Reason::unsupported_message);
  }
  if (kind == MessageKind::financial && !arrival.connection.session().takes_requests()) {
    return refuse(arrival, issuing::Reason::not_signed_on);
  }
  const auto fingerprint = [this](std::string_view content) {
    return services_.keys.fingerprint("partner bank transfer", content);
  };
  const auto message =
      read_bank_message(settings_, *settings_.bank, fingerprint, kind, services_.incoming);
  if (!message) return refuse(arrival, message.error());
  submit(std::make_unique<TransferWork>(services_.tables, *services_.partner, *message), arrival);
}

// An answer moves money as a request does, so it needs the link's MAC too.
void Exchange::take_answer(const Arrival& arrival) {
  auto work = requester_->take_response(services_.incoming);
  if (!work || (settings_.mac && !demand_mac(*settings_.mac, arrival, *work))) {
    return static_cast<void>(++monitor_.counters.dropped);
  }
  begin_work(*work, arrival.connection);
  batch_.push_back(std::move(work));
}

void Exchange::complete_request(std::unique_ptr<LinkWork> work, Moment now) {
  requester_->complete(static_cast<RequestWork&>(*work), now);
  if (work->connection == nullptr) return;
  if (work->refusal != issuing::Reason::none) {
    monitor_.error(fmt::format("ignored an answer of {}: {}", work->connection->peer(),
                               text_of(work->refusal).explanation));
  }
  end_work(std::move(work));
}

void Exchange::transmit(const Draft& draft) {
  iso8583::Message& message = services_.outgoing;
  message.reset();
  message.set_mti(draft.mti);
  for (const auto& [field, value] : draft.fields) message.set(field, value);
  send_own();
  send_replies(std::chrono::steady_clock::now());
}

void Exchange::commit(std::unique_ptr<RequestWork> work) {
  adopt(*work);
  store::Works works;
  works.push_back(std::move(work));
  services_.store.submit(std::move(works));
}

}  // namespace switching
