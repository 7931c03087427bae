#include "switch/acquirer/terminal_role.hpp"

#include <fmt/core.h>

namespace switching {
namespace {

using issuing::Reason;
using Next = acquiring::Outcome::Next;

constexpr std::chrono::milliseconds between_looks{10};
constexpr std::chrono::seconds between_attempts{1};

/// Ends a pending payment whose own ending the store has refused.
struct GiveUpWork final : LinkWork {
  GiveUpWork(acquiring::Tables& own_tables, acquiring::PaymentId pending)
      : LinkWork(Task::role, own_tables.issuing), acquiring(own_tables), payment(pending) {}

  void decide(tables::Step& step) override {
    conclude(acquiring, payment, {Reason::issuer_timeout}, step);
  }

  acquiring::Tables& acquiring;
  acquiring::PaymentId payment;
};

}  // namespace

TerminalRole::TerminalRole(const RoleParts& parts, const TerminalSettings& terminals,
                           const Routes<IssuerRole>& routes)
    : link_(parts),
      terminals_(terminals),
      routes_(routes),
      wait_timer_(parts.services.reactor,
                  [this] { link_.services.store.submit(std::exchange(waiting_, {})); }),
      give_up_timer_(parts.services.reactor,
                     [this] { link_.services.store.submit(std::exchange(giving_up_, {})); }) {}

bool TerminalRole::take(const Arrival& arrival) {
  const Inbound& inbound = arrival.inbound;
  const iso8583::Message& message = link_.services.incoming;
  if (inbound.function == NetworkFunction::key_exchange) {
    submit(std::make_unique<SessionKeysWork>(link_.tables, terminals_.key_form), arrival);
  } else if (inbound.function == NetworkFunction::cutover) {
    link_.exchange.refuse(arrival, Reason::not_for_terminals);
  } else if (inbound.intent == Intent::reconcile) {
    submit(std::make_unique<BatchCloseWork>(link_.tables, link_.profile(), message), arrival);
  } else if (inbound.intent != Intent::delegate) {
    return false;
  } else if (is_upload(message.mti())) {
    submit(std::make_unique<UploadWork>(link_.tables, read_upload(link_.profile(), message)),
           arrival);
  } else {
    take_payment(arrival);
  }
  return true;
}

void TerminalRole::take_payment(const Arrival& arrival) {
  Services& services = link_.services;
  auto work = std::make_unique<PaymentWork>(link_.tables);
  acquiring::TerminalMessage& message = work->message;
  const auto refusal = read_terminal_message(link_.profile(), arrival.inbound.kind,
                                             services.incoming, card_, message);
  work->card = std::make_shared<CardTask>(services.keys, std::exchange(card_.evidence, {}));
  if (!refusal) return link_.exchange.refuse(arrival, refusal.error());
  if (*refusal != Reason::none || !card_.pan) return link_.exchange.refuse(arrival, *refusal);
  if (message.is_request() && !arrival.connection.session().takes_requests())
    return link_.exchange.refuse(arrival, Reason::not_signed_on);

  message.request.card = services.hasher.of_pan(*card_.pan);
  message.request.source = source_;
  work->card->evidence.pan = card_.pan;
  work->device_task = work->card;
  if (message.is_request()) choose_way(*work, *card_.pan);
  submit(std::move(work), arrival);
}

// Only the writer knows whether the card is ours, and then ignores this.
void TerminalRole::choose_way(PaymentWork& work, const base::Pan& pan) const {
  IssuerRole* const first = routes_.find(pan);
  work.issuer = first != nullptr ? first->or_fallback() : nullptr;
  if (work.issuer == nullptr) {
    work.message.way.refusal = first != nullptr ? Reason::issuer_unavailable : Reason::no_route;
    return;
  }
  const SecurityFields& zone = work.issuer->profile().security;
  work.message.way.link = work.issuer->source();
  work.card->zone_key = zone.pin_block ? zone.pin_key : hsm::KeyName{};
  work.card->zone_format = zone.pin_format;
  work.reading = {link_.profile(), link_.services.incoming,
                  work.message.request.message.entry_mode};
}

void TerminalRole::submit(std::unique_ptr<TerminalWork> work, const Arrival& arrival) {
  const iso8583::Message& message = link_.services.incoming;
  const std::string_view code = base::trim(message.get(41));
  if (code.empty() || code.size() > acquiring::TerminalCode::capacity)
    return link_.exchange.refuse(arrival, Reason::unknown_terminal);
  work->terminal = code;
  work->lane = std::hash<std::string_view>()(code) | 1U;
  work->mac = terminals_.mac;
  if (arrival.inbound.kind != MessageKind::network) {
    work->ksn = read_ksn(terminals_, message);
    if (!link_.exchange.demand_mac(terminals_.mac, arrival, *work))
      return link_.exchange.refuse(arrival, Reason::mac_wrong);
  }
  link_.exchange.submit(std::move(work), arrival);
}

void TerminalRole::complete(std::unique_ptr<LinkWork> work, Moment now) {
  const bool is_durable = work->fate == store::Fate::durable;
  if (work->connection == nullptr) {
    if (!is_durable && work->fate != store::Fate::stopped)
      give_up(static_cast<GiveUpWork&>(*work).payment, now);
    return;
  }
  if (work->fate == store::Fate::stopped) return link_.exchange.end_work(std::move(work));
  if (auto* const payment = dynamic_cast<PaymentWork*>(work.get())) {
    if (is_durable && payment->refusal == Reason::none) {
      if (payment->outcome.next != Next::answer)
        return go_on(take_as<PaymentWork>(std::move(work)), now);
      if (payment->change_chips_answer(link_.profile()))
        return link_.exchange.return_to_device(std::move(work));
      link_.monitor.count(payment->outcome.reason);
      link_.monitor.counters.repeats += payment->outcome.is_repeat ? 1 : 0;
    }
    if (payment->pending && (!is_durable || payment->outcome.reason == Reason::balance_limit))
      give_up(payment->pending, now);
  }
  answer(take_as<TerminalWork>(std::move(work)), now);
}

void TerminalRole::go_on(std::unique_ptr<PaymentWork> work, Moment now) {
  if (work->outcome.next == Next::wait) {
    waiting_.push_back(std::move(work));
    return wait_timer_.set(now + between_looks);
  }
  work->pending = work->outcome.payment;
  work->lane = 0;  // Its terminal's later messages need not wait for it.
  if (work->outcome.next == Next::forward) {
    work->stage = PaymentWork::Stage::with_issuer;
    IssuerRole& issuer = *work->issuer;
    return issuer.forward(std::move(work), now);
  }
  work->stage = PaymentWork::Stage::with_program;
  const auto question = std::move(work->outcome.question);
  issuing::ProgramRuling& ruling = work->message.request.referral;
  link_.exchange.ask_program(*question, ruling, std::move(work), now);
}

void TerminalRole::answer(std::unique_ptr<TerminalWork> work, Moment now) {
  if (work->fate != store::Fate::durable) {
    link_.exchange.write_refusal(work->address, Reason::store_unavailable);
  } else if (work->refusal != Reason::none) {
    link_.monitor.error(
        fmt::format("refused a message of {} for terminal {}: {}", work->connection->peer(),
                    base::printable(work->terminal.view()), text_of(work->refusal).explanation));
    link_.exchange.write_refusal(work->address, work->refusal);
  } else {
    work->write_answer(link_.profile(), link_.services.outgoing);
  }
  const MacSettings* const mac = work->session != 0 ? &work->mac : nullptr;
  const hsm::VersionNumber session = work->session;
  link_.exchange.answer(std::move(work), mac, session, now);
}

void TerminalRole::give_up(acquiring::PaymentId payment, Moment now) {
  auto work = std::make_unique<GiveUpWork>(link_.tables, payment);
  link_.exchange.adopt(*work);
  giving_up_.push_back(std::move(work));
  give_up_timer_.set(now + between_attempts);
}

}  // namespace switching
