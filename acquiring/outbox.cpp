#include "acquiring/outbox.hpp"

#include "tables/step.hpp"

namespace acquiring {
namespace {

issuing::Kind kind_on_link(Kind kind) {
  if (kind == Kind::preauthorization) return issuing::Kind::authorization;
  return kind == Kind::completion ? issuing::Kind::financial_advice : issuing::Kind::financial;
}

/// Points a neighbour in the list to another advice or, if there is none, that end of the list.
void relink(Tables& tables, const Advice::Key& neighbour, std::uint64_t Advice::* side,
            std::uint64_t& end, std::uint64_t to, tables::Step& step) {
  if (neighbour.number == 0) {
    end = to;
    return;
  }
  Advice advice = tables.advices.at(neighbour);
  advice.*side = to;
  step.put(tables.advices, advice);
}

}  // namespace

Trace next_trace(Tables& tables, issuing::SourceId link, tables::Step& step) {
  constexpr std::uint32_t last_stan = 999'999;
  Counterparty issuer = tables.counterparties.at({link});
  issuer.stan = issuer.stan % last_stan + 1;
  ++issuer.open;
  step.put(tables.counterparties, issuer);
  return {std::chrono::floor<std::chrono::seconds>(step.now()), issuer.stan};
}

void end_trace(Tables& tables, issuing::SourceId link, tables::Step& step) {
  Counterparty issuer = tables.counterparties.at({link});
  --issuer.open;
  step.put(tables.counterparties, issuer);
}

Outgoing request_of(const Tables& tables, const Payment& payment) {
  return {.kind = kind_on_link(payment.kind),
          .trace = payment.trace,
          .amount = payment.amount,
          .is_refund = payment.kind == Kind::refund,
          .reference = payment.kind == Kind::completion ? payment.original : payment.id,
          .acceptor = tables.terminals.at(payment.terminal).acceptor};
}

void advise(Tables& tables, Payment& payment, std::int64_t total, bool is_timeout,
            tables::Step& step) {
  // Until it has an advice of its own, a completion has its pre-authorization's trace.
  const bool completes = payment.kind == Kind::completion && payment.standing == 0;
  Outgoing message = request_of(tables, payment);
  message.original_kind = completes ? issuing::Kind::authorization : message.kind;
  message.original = payment.trace;
  message.kind = total == 0 ? issuing::Kind::reversal_advice : issuing::Kind::financial_advice;
  if (total != 0) message.amount.minor_units = total;
  message.keeps_amount = total == payment.authorized;
  message.approval_code = payment.approval_code;
  message.pan = payment.pan;
  message.is_timeout = is_timeout;

  const issuing::SourceId link = payment.counterparty.link;
  payment.last_advice = store_advice(tables, link,
                                     {.topic = total == 0 ? Topic::reversal : Topic::completion,
                                      .message = std::move(message),
                                      .payment = payment.id,
                                      .after = payment.last_advice},
                                     step);
  if (completes) payment.trace = tables.advices.at({link, payment.last_advice}).message.trace;
}

std::uint64_t store_advice(Tables& tables, issuing::SourceId link, Advice advice,
                           tables::Step& step) {
  advice.message.trace = next_trace(tables, link, step);
  Counterparty issuer = tables.counterparties.at({link});
  advice.id = {link, ++issuer.advices_made};
  advice.previous = std::exchange(issuer.last_advice, advice.id.number);
  relink(tables, {link, advice.previous}, &Advice::next, issuer.first_advice, advice.id.number,
         step);
  step.put(tables.advices, advice);
  step.put(tables.counterparties, issuer);
  return advice.id.number;
}

void erase_advice(Tables& tables, const Advice::Key& key, tables::Step& step) {
  const Advice advice = tables.advices.at(key);
  Counterparty issuer = tables.counterparties.at({key.link});
  relink(tables, {key.link, advice.previous}, &Advice::next, issuer.first_advice, advice.next,
         step);
  relink(tables, {key.link, advice.next}, &Advice::previous, issuer.last_advice, advice.previous,
         step);
  if (advice.topic == Topic::cutover) {
    issuer.closing = Closing::no;
    issuer.paused_until = {};
  }
  step.erase(tables.advices, key);
  step.put(tables.counterparties, issuer);
  end_trace(tables, key.link, step);
}

std::vector<Advice> ready_advices(const Tables& tables, issuing::SourceId link, base::Instant now) {
  constexpr std::size_t most_awaited = 512;
  constexpr std::size_t most_seen = 4'096;  // Those that are refused or must wait hold up no other.
  std::size_t awaited = 0;
  const Counterparty& issuer = tables.counterparties.at({link});
  std::vector<Advice> ready;
  std::uint64_t number = issuer.first_advice;
  for (std::size_t seen = 0; number != 0 && seen < most_seen && awaited < most_awaited; ++seen) {
    const Advice& advice = tables.advices.at({link, number});
    if (tables.advices.find({link, advice.after}) == nullptr) {
      ready.push_back(advice);
      awaited += advice.refused_with.empty() ? 1U : 0U;
    }
    // What follows a cutover belongs to the next day, and must not overtake it.
    number = advice.topic == Topic::cutover && issuer.is_paused(now) ? 0 : advice.next;
  }
  return ready;
}

}  // namespace acquiring
