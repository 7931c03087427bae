#include "issuing/presentment.hpp"

#include "issuing/presentment_posting.hpp"
#include "ledger/ledger.hpp"

namespace issuing {
namespace {

ledger::AccountId own_account(const Case& on, ledger::Role role, base::Currency currency) {
  const base::TenantId tenant = on.program != nullptr ? on.program->tenant : base::TenantId{};
  return ledger::system_account(on.tables.ledger, {tenant, role, currency}, on.step);
}

Booking booking_for(const Case& on, base::Currency currency) {
  if (on.wallet != nullptr && on.wallet->currency == currency) return {on.wallet->id};
  return {own_account(on, ledger::Role::card_suspense, currency),
          on.card == nullptr ? Doubt::unknown_card : Doubt::other_currency};
}

Draft clearing_draft(const Case& on, const Presentment& presentment, const Match& match) {
  Draft draft =
      begin_draft(on, presentment.is_reversal ? EventType::clearing_reversal : EventType::clearing);
  CardEvent& event = draft.event;
  event.message = presentment.sale;
  event.clearing = presentment.mark;
  event.answer = {.reason = presentment.is_reversal ? Reason::clearing_reversed : Reason::cleared,
                  .approval_code = presentment.sale.approval_code};
  if (on.card == nullptr) event.last_digits = presentment.last_digits;
  if (match.event != nullptr) join(draft, *match.event, *match.latest);
  return draft;
}

/// What is left of a hold keeps its status, its expiry and its amount at the merchant.
void set_cleared(const Case& on, Draft& draft, ledger::AccountId account, std::int64_t cleared,
                 std::int64_t posted, std::int64_t pending) {
  const Message& sale = draft.event.message;
  Position& position = draft.event.position;
  if (pending > 0) {
    position.posted = posted;
    position.pending = pending;
    position.captured = true;
  } else {
    const auto at_merchant = base::scale(posted, sale.amount.minor_units, sale.billing.minor_units,
                                         base::Rounding::half_up);
    set_posted(
        draft, on.tables.ledger.accounts.at(account), posted,
        {posted > 0 ? at_merchant.value_or(0) : sale.amount.minor_units, sale.amount.currency});
  }
  position.cleared = cleared;
  position.presented = true;
}

base::Result<Cleared> record_clearing(Case& on, Draft& draft, MatchRule rule, Doubt doubt) {
  const bool is_late = draft.before.status == Status::expired;
  record(on, draft);
  const CardEvent& event = draft.event;
  if (is_decline(event.answer.reason)) {
    return base::fail(base::ErrorCode::limit_exceeded, "amount", "a balance would pass its limit");
  }
  return Cleared{event.tenant, event.card, event.transaction(), event.id, 0, rule, doubt, is_late};
}

/// What was last held, or posted by a message, before expiry or clearing used it up. Zero if
/// nothing ever was.
std::int64_t authorized_in(const Case& on, const CardEvent& latest) {
  constexpr int max_steps_back = 128;  // Visa numbers up to 99 parts.
  const CardEvent* event = &latest;
  for (int left = max_steps_back; readiness_of(event->position) != Readiness::waiting; --left) {
    if (!event->amends || left == 0) return 0;
    event = &on.step.at(on.tables.events, event->amends, [left](const CardEvent& one) mutable {
      return one.amends && --left > 0 ? std::optional(one.amends) : std::nullopt;
    });
  }
  return event->position.pending + event->position.posted;
}

constexpr bool is_large_excess(std::int64_t amount, std::int64_t expected) {
  return amount - expected > expected / 4;
}

/// A refund needs no authorization, and an inquiry is presented only for its interchange.
Doubt doubt_without_authorization(const Case& on, const Message& sale) {
  if (is_credit(sale.operation)) {
    return has_uncleared_credit(on, sale.billing) ? Doubt::refunded_before : Doubt::none;
  }
  const bool is_free_inquiry =
      sale.operation == Operation::balance_inquiry && sale.billing.minor_units == 0;
  return is_free_inquiry ? Doubt::none : Doubt::no_authorization;
}

Doubt doubt_about(const Case& on, const Presentment& presentment, const Match& match) {
  if (match.has_rival) return Doubt::several_matches;
  const Message& sale = presentment.sale;
  if (match.event == nullptr) {
    if (find_standing(on, presentment).event != nullptr) return Doubt::repeated_arn;
    return doubt_without_authorization(on, sale);
  }
  const Position& before = match.latest->position;
  if (before.presented &&
      find_standing(on, presentment, {match.event->transaction().number}).event != nullptr) {
    return Doubt::repeated_arn;
  }
  const Readiness readiness = readiness_of(before);
  if (readiness == Readiness::undone) {
    return before.status == Status::reversed ? Doubt::reversed : Doubt::declined;
  }
  if (readiness == Readiness::cleared && presentment.part == Part::whole) {
    return Doubt::cleared_before;
  }
  const std::int64_t authorized = authorized_in(on, *match.latest);
  if (authorized == 0) return doubt_without_authorization(on, sale);
  return is_large_excess(before.cleared + sale.billing.minor_units, authorized)
             ? Doubt::large_excess
             : Doubt::none;
}

/// A transaction of its own, whose money goes against the sale's.
base::Result<Cleared> post_backwards(Case& on, const Presentment& reversal, Booking booking) {
  const std::int64_t amount = reversal.sale.billing.minor_units;
  Draft draft = clearing_draft(on, reversal, {});
  set_cleared(on, draft, booking.account, amount, amount, 0);
  draft.event.position.credit = !is_credit(reversal.sale.operation);
  return record_clearing(on, draft, MatchRule::none, booking.doubt);
}

/// With no ARN to go by, what it reverses is in the wallet or has been written off.
Match match_without_arn(const Case& on, const Presentment& reversal, ledger::AccountId account) {
  const Match match = find_match(on, reversal, account);
  const ledger::Account& home = on.tables.ledger.accounts.at(account);
  const ledger::SystemAccount* losses =
      on.tables.ledger.system_accounts.find({home.tenant, ledger::Role::write_offs, home.currency});
  return match.event != nullptr || losses == nullptr ? match
                                                     : find_match(on, reversal, losses->account);
}

/// A new rate of exchange can make a reversal a little more than what it reverses. The excess goes
/// to the same account.
base::Result<Cleared> take_back_with_excess(Case& on, Presentment reversal, const Match& match,
                                            std::int64_t standing) {
  const ledger::AccountId account = match.latest->position.account;
  const std::int64_t excess = reversal.sale.billing.minor_units - standing;
  reversal.sale.billing.minor_units = standing;
  auto taken = take_back(on, reversal, match, standing);
  if (!taken) return taken;
  reversal.sale.amount = reversal.sale.billing = {excess, reversal.sale.billing.currency};
  return post_backwards(on, reversal, {account}).and_then([&](const Cleared& /*rest*/) {
    return taken;
  });
}

base::Result<Cleared> reverse_presentment(Case& on, const Presentment& reversal, Booking booking) {
  const base::Money amount = reversal.sale.billing;
  if (reversal.mark.arn == 0) {
    const Match match = match_without_arn(on, reversal, booking.account);
    if (match.event != nullptr) return take_back(on, reversal, match, amount.minor_units);
  } else if (const Standing original = find_standing(on, reversal); original.event != nullptr) {
    const Match match{original.event, &latest_in_transaction(on, *original.event), MatchRule::arn};
    const Position& position = match.latest->position;
    const std::int64_t standing = std::min(original.amount, position.cleared);
    if (position.currency == amount.currency && !is_large_excess(amount.minor_units, standing)) {
      return amount.minor_units <= standing ? take_back(on, reversal, match, amount.minor_units)
                                            : take_back_with_excess(on, reversal, match, standing);
    }
  }
  if (booking.doubt == Doubt::none) booking.doubt = Doubt::no_original;
  return post_backwards(on, reversal, booking);
}

/// A token that has moved to a replacement card still has transactions on the cards before.
const Card* card_that_paid(Tables& tables, const Presentment& presentment, tables::Step& step) {
  if (const Card* card = find_card(tables, presentment.card)) return card;
  const Card* newest = find_cleared_card(tables, presentment.card);
  for (CardId id = newest != nullptr ? newest->id : CardId{}; id;
       id = step.at(tables.card_profiles, id).replaces) {
    const Case on = open_case(tables, &tables.cards.at(id), 0, step);
    if (find_standing(on, presentment).event != nullptr ||
        find_match(on, presentment, on.wallet->id).event != nullptr) {
      return on.card;
    }
  }
  return newest;
}

}  // namespace

base::Result<Cleared> present(Case& on, const Presentment& presentment, const Match& match,
                              Booking booking) {
  const Doubt doubt =
      booking.doubt != Doubt::none ? booking.doubt : doubt_about(on, presentment, match);
  Draft draft = clearing_draft(on, presentment, match);
  const Position& before = draft.before;
  const std::int64_t amount = presentment.sale.billing.minor_units;
  const std::int64_t cleared = before.cleared + amount;
  if (presentment.part == Part::more_follow) {
    set_cleared(on, draft, booking.account, cleared, std::max(before.posted, cleared),
                std::max<std::int64_t>(before.pending - amount, 0));
  } else {
    set_cleared(on, draft, booking.account, cleared, cleared, 0);
  }
  return record_clearing(on, draft, match.rule, doubt);
}

base::Result<Cleared> take_back(Case& on, const Presentment& reversal, const Match& match,
                                std::int64_t unposted) {
  Draft draft = clearing_draft(on, reversal, match);
  const Position& before = draft.before;
  const std::int64_t cleared = before.cleared - reversal.sale.billing.minor_units;
  set_cleared(on, draft, before.account, cleared, std::max(before.posted - unposted, cleared),
              before.pending);
  auto taken = record_clearing(on, draft, match.rule, Doubt::none);
  if (taken) taken->reversed_record = match.event->clearing.record;
  return taken;
}

base::Result<Cleared> write_off_presentment(Case& on, const Presentment& presentment) {
  const base::Money amount = presentment.sale.billing;
  const ledger::AccountId losses = own_account(on, ledger::Role::write_offs, amount.currency);
  Draft draft = clearing_draft(on, presentment, {});
  set_cleared(on, draft, losses, amount.minor_units, amount.minor_units, 0);
  draft.event.position.credit = is_credit(presentment.sale.operation) != presentment.is_reversal;
  return record_clearing(on, draft, MatchRule::by_hand, Doubt::none);
}

base::Result<Cleared> clear_on(Case& on, const Presentment& presentment) {
  const Booking booking = booking_for(on, presentment.sale.billing.currency);
  if (presentment.is_reversal) return reverse_presentment(on, presentment, booking);
  return present(on, presentment, find_match(on, presentment, booking.account), booking);
}

const Card* find_cleared_card(const Tables& tables, const hsm::Fingerprint& number) {
  if (const Card* card = find_card(tables, number)) return card;
  const DeviceTokenIndex* entry = tables.device_token_index.find(number.digest);
  return entry != nullptr ? &tables.cards.at(tables.device_tokens.at(entry->token).card) : nullptr;
}

TransactionId purchase_named_by(Tables& tables, CardId card, const Message& refund,
                                std::uint64_t arn, tables::Step& step) {
  const Case on = open_case(tables, &tables.cards.at(card), 0, step);
  Presentment purchase{.sale = refund};
  purchase.sale.operation = Operation::purchase;
  purchase.sale.approval_code = {};
  purchase.mark.arn = arn;
  const CardEvent* named = find_standing(on, purchase).event;
  if (named == nullptr) named = find_match(on, purchase, on.wallet->id).event;
  return named != nullptr ? named->transaction() : TransactionId{};
}

base::Result<Cleared> clear(Tables& tables, const Presentment& presentment, tables::Step& step) {
  Case on = open_case(tables, card_that_paid(tables, presentment, step),
                      stranger_of(presentment.card), step);
  return clear_on(on, presentment);
}

}  // namespace issuing
