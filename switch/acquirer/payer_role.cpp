#include "switch/acquirer/payer_role.hpp"

#include "hsm/person_keys.hpp"
#include "switch/acquirer/payer_message.hpp"

namespace switching {
namespace {

struct PayerWork final : LinkWork {
  PayerWork(acquiring::Tables& own_tables, Services& services, acquiring::PayersMessage read)
      : LinkWork(Task::role, own_tables.issuing),
        acquiring(own_tables),
        persons(services.keys, services.store.vault()),
        message(std::move(read)) {
    // So that a reversal or a status inquiry does not overtake its payment.
    lane = (message.name.sent * 1'000'000'000 + message.name.stan) * 2 + 1;
  }

  void decide(tables::Step& step) override {
    if (is_authentic()) answer = answer_payer(acquiring, persons, message, step);
  }

  acquiring::Tables& acquiring;
  hsm::PersonKeys persons;
  acquiring::PayersMessage message;
  acquiring::PayersAnswer answer;
};

}  // namespace

void PayerRole::enrol(issuing::SourceId source, tables::Step& step) {
  source_ = source;
  link_.enrol(source, payer_, step);
}

bool PayerRole::take(const Arrival& arrival) {
  if (arrival.inbound.intent != Intent::delegate) return false;
  take_message(arrival);
  return true;
}

void PayerRole::take_message(const Arrival& arrival) {
  const MessageKind kind = arrival.inbound.kind;
  const auto type = payers_type_of(kind, link_.services.incoming);
  if (!type) return link_.exchange.refuse(arrival, issuing::Reason::unsupported_message);
  if (is_request(card_kind(kind)) && !arrival.connection.session().takes_requests())
    return link_.exchange.refuse(arrival, issuing::Reason::not_signed_on);
  auto message = read_payers_message(link_.profile(), *type, link_.services.incoming);
  if (!message) return link_.exchange.refuse(arrival, message.error());
  message->link = source_;
  link_.exchange.submit(
      std::make_unique<PayerWork>(link_.tables, link_.services, *std::move(message)), arrival);
}

void PayerRole::complete(std::unique_ptr<LinkWork> work, Moment now) {
  if (work->fate == store::Fate::stopped) return link_.exchange.end_work(std::move(work));
  if (!link_.exchange.write_any_refusal(*work)) {
    const acquiring::PayersAnswer& answer = static_cast<const PayerWork&>(*work).answer;
    link_.monitor.count(answer.reason);
    link_.monitor.counters.repeats += answer.is_repeat ? 1 : 0;
    write_payers_answer(link_.profile(), work->address, answer, link_.services.outgoing);
  }
  link_.exchange.answer(std::move(work), now);
}

}  // namespace switching
