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

/// Takes back what one increment added, unless that has been done.
Amounts left_without(const Case& on, const CardEvent& increment, Amounts now) {
  bool undone = false;
  each_in_transaction(on, increment, [&](const CardEvent& event) {
    undone = event.type == EventType::reversal && event.original == increment.id;
    return !undone && event.id > increment.id;
  });
  if (undone) return now;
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

/// The advice of a decline undoes a posting only if it is surely about the message that made it: a
/// declined second attempt may carry the first one's reference.
bool may_undo(const Message& reversal, Original original) {
  if (is_reversal(reversal.name.kind) || original.by_name) return true;
  const Message& message = original.event->message;
  if (reversal.amendment == Amendment::increment)
    return original.event->type == EventType::increment;
  return !is_financial(message.name.kind) ||
         (message.name.kind == Kind::financial && message.amount == reversal.amount);
}

Amounts left_of(const Case& on, const Message& reversal, Original original,
                const Position& position, Amounts now) {
  const CardEvent& named = *original.event;
  const bool declines_increment = !is_reversal(reversal.name.kind) &&
                                  reversal.amendment == Amendment::increment &&
                                  named.type != EventType::increment;
  if (declines_increment || !may_undo(reversal, original)) return now;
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
  std::int64_t& amount =
      is_financial(original.event->message.name.kind) ? position.posted : position.pending;
  const Amounts now{amount, position.merchant_amount.minor_units};
  const Amounts left = amount > 0 ? left_of(on, reversal, original, position, now) : now;
  const bool changes = left.account < now.account;
  draft.event.answer.reason = !is_reversal(reversal.name.kind) ? Reason::network_declined
                              : changes                        ? Reason::reversed
                                                               : Reason::nothing_to_reverse;
  if (!changes) return;
  amount = left.account;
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
