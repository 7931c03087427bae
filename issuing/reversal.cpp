#include <algorithm>

#include "issuing/handlers.hpp"

namespace issuing {
namespace {

/// A partial reversal gives the new total, so that it can be applied twice. It never raises one.
Amounts left_by(const PartialAmounts& partial, const Position& position, Amounts now) {
  const std::int64_t merchant = std::clamp<std::int64_t>(
      partial.reversed > 0 ? now.merchant - partial.reversed : partial.remaining, 0, now.merchant);
  if (merchant == 0) return {};
  const bool converted = position.currency != position.merchant_amount.currency;
  const std::int64_t account =
      converted && partial.remaining_billing > 0
          ? partial.remaining_billing
          : base::scale(now.account, merchant, now.merchant, base::Rounding::half_up)
                .value_or(now.account);
  return {std::min(account, now.account), merchant};
}

/// Whether a later event of its transaction named `original`, and fits.
bool was_followed(const Case& on, const CardEvent& original, History::Visit fits) {
  bool found = false;
  each_in_transaction(on, original, [&](const CardEvent& event) {
    found = event.original == original.id && fits(event);
    return !found && event.id > original.id;
  });
  return found;
}

/// Takes back what one increment added, unless that has been done.
Amounts left_without(const Case& on, const CardEvent& increment, Amounts now) {
  const auto undid = [](const CardEvent& event) { return event.type == EventType::reversal; };
  if (was_followed(on, increment, undid)) return now;
  const Position& after = increment.position;
  const Position& before = on.step.at(on.tables.events, increment.amends).position;
  const auto less = [](std::int64_t total, std::int64_t added) {
    return std::clamp<std::int64_t>(total - added, 0, total);
  };
  return {
      less(now.account, after.pending - before.pending),
      less(now.merchant, after.merchant_amount.minor_units - before.merchant_amount.minor_units)};
}

/// A reversal of an increment is for the increment alone, unless it gives the whole amount.
bool is_for_increment_only(const Message& reversal, const CardEvent& original, Amounts now) {
  const bool added = original.type == EventType::increment ||
                     original.type == EventType::replacement ||
                     (original.amends && original.message.amendment == Amendment::increment);
  const std::int64_t amount = reversal.amount.minor_units;
  const bool gives_total = amount == now.merchant && amount != original.message.amount.minor_units;
  return added && reversal.partial == PartialAmounts{} && !gives_total;
}

/// What we declined moved no money, unless the network's advice stood in for it.
bool took_effect(const Case& on, const CardEvent& original) {
  const Reason reason = original.answer.reason;
  return !is_decline(reason) || reason == Reason::already_advised ||
         was_followed(on, original, [](const CardEvent& event) {
           return event.type == EventType::advice || event.type == EventType::completion;
         });
}

/// The network's decline of a change leaves what it would have changed. And it undoes a posting
/// only if it is surely about it: a declined second attempt may carry the first one's reference.
bool decline_applies(const Message& advice, Original original) {
  const Message& named = original.event->message;
  if (advice.amendment != Amendment::usual)
    return original.event->amends && is_request(named.name.kind);
  return original.by_name || named.name.kind != Kind::financial_advice;
}

/// An amount to take off, unlike a new total, would apply again if it were sent under a new key.
bool is_resent(const Case& on, const Message& reversal, const CardEvent& original) {
  return reversal.partial.reversed > 0 && was_followed(on, original, [&](const CardEvent& event) {
           return event.message.partial == reversal.partial &&
                  event.message.amount == reversal.amount;
         });
}

Amounts left_of(const Case& on, const Message& reversal, Original original,
                const Position& position, Amounts now) {
  const CardEvent& named = *original.event;
  if (!is_reversal(reversal.name.kind) && !decline_applies(reversal, original)) return now;
  if (!took_effect(on, named) || is_resent(on, reversal, named)) return now;
  if (!position.captured && is_for_increment_only(reversal, named, now)) {
    return left_without(on, named, now);
  }
  return left_by(reversal.partial, position, now);
}

}  // namespace

void reverse(const Case& on, const Message& reversal, Original original, Draft& draft) {
  join(draft, *original.event, latest_in_transaction(on, *original.event));
  Position& position = draft.event.position;
  // A reversal of an authorization frees its hold, and leaves its completion alone.
  const bool of_posting = is_financial(original.event->message.name.kind);
  std::int64_t& amount = of_posting ? position.posted : position.pending;
  // A new total counts what has been cleared, which only a clearing record takes back.
  const Amounts now{amount + position.cleared, position.merchant_amount.minor_units};
  const bool is_open = amount > 0 && !(of_posting && position.presented);
  const Amounts left = is_open ? left_of(on, reversal, original, position, now) : now;
  const bool changes = left.account < now.account;
  draft.event.answer.reason = !is_reversal(reversal.name.kind) ? Reason::network_declined
                              : changes                        ? Reason::reversed
                                                               : Reason::nothing_to_reverse;
  if (!changes) return;
  amount = std::max<std::int64_t>(left.account - position.cleared, 0);
  if (amount > 0) {
    position.merchant_amount.minor_units = left.merchant;
  } else {
    position.status = Status::reversed;
  }
}

void reverse(const Case& on, Draft& draft) {
  const Message& message = draft.event.message;
  const Original original = find_original(on, message);
  if (original.event != nullptr) return reverse(on, message, original, draft);
  draft.event.awaits_original = true;
  answer_without_effect(draft, is_reversal(message.name.kind) ? Reason::original_not_found
                                                              : Reason::network_declined);
}

}  // namespace issuing
