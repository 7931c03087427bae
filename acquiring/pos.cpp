// Tells a terminal's new messages from its repeats, and finds what its reversals name.
#include "acquiring/pos.hpp"

#include "acquiring/pos_handlers.hpp"
#include "issuing/history.hpp"

namespace acquiring {
namespace {

// In a time that is the number MMDDhhmmss, after any year.
constexpr std::uint64_t year_unit = 10'000'000'000;

/// No terminal's trace numbers come round, or start again and meet, in this time.
constexpr std::chrono::minutes retry_window{5};

bool makes_payment(Action action) { return action <= Action::completion; }

/// Returns whether the message was beyond the terminal's mark, and so is surely new.
bool advance_mark(const Till& till, std::uint64_t time, std::uint32_t stan) {
  TerminalActivity activity = till.tables.activity.at(till.terminal.id);
  const std::pair mark(activity.latest_time, activity.latest_stan);
  if (std::pair(time, stan) <= mark) return false;
  activity.latest_time = time;
  activity.latest_stan = stan;
  till.step.put(till.tables.activity, activity);
  return stan > mark.second && !till.message.is_marked_repeat;
}

bool is_recent(const Till& till, const Seen& seen) {
  return till.step.now() < seen.arrived + retry_window;
}

/// Empty if the message is a new one, whose trace number has come round again.
std::optional<Outcome> answer_again(const Till& till, const Seen& first, std::uint64_t time) {
  const TerminalMessage& message = till.message;
  const std::uint32_t chip_mark = till.said().chip_mark;
  const bool is_alike = first.action == message.action && first.amount == till.amount() &&
                        first.card == till.card() &&
                        (chip_mark == 0 || chip_mark == first.chip_mark);
  // Some terminals give a retry a new time.
  if (!is_alike || (first.time % year_unit != message.time && !is_recent(till, first))) {
    if (time > first.time) return std::nullopt;
    return Outcome{first.action == Action::reversal ? Reason::already_reversed
                                                    : Reason::duplicate_mismatch};
  }
  Outcome outcome{.reason = first.reason, .payment = first.payment};
  if (first.payment && first.reason == Reason::none)
    outcome = answer_of(till.step.at(till.tables.payments, first.payment));
  outcome.is_repeat = true;
  return outcome;
}

std::uint64_t time_named_by(const issuing::Message& reversal) {
  return reversal.spells_out_original() ? reversal.likely_original().sent : 0;
}

bool is_named_by_reversal(const Till& till, const Seen& seen) {
  if (seen.card != till.card()) return false;
  if (const std::uint64_t named = time_named_by(till.said()); named != 0)
    return named == seen.sent || named == seen.time % year_unit;
  // With a time of its own it may be about a later message that never came, unless nothing has
  // followed this one.
  return seen.amount == till.amount() &&
         (seen.time % year_unit == till.message.time || is_recent(till, seen) ||
          till.tables.activity.at(till.terminal.id).latest_stan == seen.id.stan);
}

Outcome take_reversal(const Till& till, std::uint64_t time) {
  auto& [tables, terminal, message, step] = till;
  const Seen::Key key{terminal.id, till.said().likely_original().stan};
  const Seen* found = step.find(tables.seen, key);
  if (found != nullptr && is_named_by_reversal(till, *found)) {
    Seen original = *found;
    const Reason reason = reverse(till, original);
    if (reason != Reason::reversed) return {reason};
    original.reason = Reason::already_reversed;
    step.put(tables.seen, original);
    return {reason};
  }
  // The original may still be on its way. Only the record of an earlier round makes way for this.
  const std::uint64_t named = time_named_by(till.said());
  const std::uint64_t sent = named != 0 ? issuing::with_year(named, step.now()) : time;
  if (found == nullptr || (found->time < sent && !is_recent(till, *found))) {
    static_cast<void>(advance_mark(till, time, key.stan));
    step.put(tables.seen, Seen{.id = key, .action = Action::reversal, .time = time});
  }
  return {Reason::original_not_found};
}

Outcome take_new(const Till& till, Seen seen) {
  Outcome outcome = seen.action == Action::completion     ? complete(till)
                    : seen.action == Action::tip          ? adjust_tip(till, seen.total_before)
                    : seen.action == Action::cancellation ? cancel(till)
                                                          : begin_payment(till);
  if (outcome.next == Outcome::Next::wait) {
    till.step.undo();
    return outcome;
  }
  seen.payment = outcome.payment;
  if (!outcome.payment || !makes_payment(seen.action)) seen.reason = outcome.reason;
  till.step.put(till.tables.seen, seen);
  return outcome;
}

Outcome take(const Till& till) {
  auto& [tables, terminal, message, step] = till;
  const issuing::Message& said = till.said();
  const std::uint64_t time = issuing::with_year(message.time, step.now());
  if (message.action == Action::reversal) return take_reversal(till, time);
  const Seen::Key key{terminal.id, said.name.stan};
  if (const Seen* first =
          advance_mark(till, time, key.stan) ? nullptr : step.find(tables.seen, key)) {
    if (auto again = answer_again(till, *first, time)) return *std::move(again);
  }
  return take_new(till, {.id = key,
                         .action = message.action,
                         .time = time,
                         .sent = said.name.sent != message.time ? said.name.sent : 0,
                         .amount = till.amount(),
                         .card = till.card(),
                         .arrived = std::chrono::floor<std::chrono::seconds>(step.now()),
                         .chip_mark = said.chip_mark});
}

}  // namespace

std::uint64_t Till::card() const {
  std::uint64_t part = 0;
  for (const char byte : std::span(message.request.card.digest).first(7))
    part = part << 8U | static_cast<std::uint8_t>(byte);
  return part;
}

Reason Till::check_amount() const {
  if (!is_trading(tables, terminal.customer)) return Reason::invalid_merchant;
  if (said().amount.currency != tables.merchants.at({terminal.customer}).currency)
    return Reason::currency_mismatch;
  return amount() > 0 && message.tip < amount() ? Reason::none : Reason::invalid_amount;
}

std::optional<Payment> Till::named() const {
  const Payment* found = nullptr;
  if (!said().reference.empty()) {
    found = find_by_reference(tables, said().reference.view(), step);
  } else if (said().spells_out_original()) {
    const Seen* seen = step.find(tables.seen, {terminal.id, said().likely_original().stan});
    if (seen != nullptr) found = step.find(tables.payments, seen->payment);
  }
  if (found == nullptr || found->customer != terminal.customer || !found->terminal ||
      found->card != card())
    return std::nullopt;
  return *found;
}

Outcome decide(Tables& tables, const Terminal& terminal, const TerminalMessage& message,
               tables::Step& step) {
  const auto& merchant_id = message.request.message.merchant_id;
  if (!merchant_id.empty() && merchant_id != terminal.acceptor.merchant)
    return {Reason::invalid_merchant};
  Outcome outcome = take({tables, terminal, message, step});
  if (outcome.reason != Reason::balance_limit || outcome.is_repeat) return outcome;
  step.undo();
  return {Reason::balance_limit};
}

}  // namespace acquiring
