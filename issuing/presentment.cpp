#include "issuing/presentment.hpp"

#include "issuing/presentment_match.hpp"
#include "ledger/ledger.hpp"

namespace issuing {
namespace {

/// Where a presentment posts, and the doubt that this alone raises.
struct Booking {
  ledger::AccountId account;
  Doubt doubt{};
};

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

Doubt doubt_about(const Case& on, const Presentment& presentment, const Match& match) {
  if (match.has_rival) return Doubt::several_matches;
  const Message& sale = presentment.sale;
  // A refund needs no authorization, and an inquiry is presented only for its interchange.
  const bool is_harmless =
      is_credit(sale.operation) ||
      (sale.operation == Operation::balance_inquiry && sale.billing.minor_units == 0);
  if (match.event == nullptr) {
    if (find_standing(on, presentment) != nullptr) return Doubt::repeated_arn;
    return is_harmless ? Doubt::none : Doubt::no_authorization;
  }
  const Position& before = match.latest->position;
  if (before.presented &&
      find_standing(on, presentment, {match.event->transaction().number}) != nullptr) {
    return Doubt::repeated_arn;
  }
  const Readiness readiness = readiness_of(before);
  if (readiness == Readiness::undone) {
    return before.status == Status::reversed ? Doubt::reversed : Doubt::declined;
  }
  if (readiness == Readiness::cleared && presentment.part == Part::whole) {
    return Doubt::cleared_before;
  }
  if (is_harmless) return Doubt::none;
  const std::int64_t authorized = authorized_in(on, *match.latest);
  if (authorized == 0) return Doubt::no_authorization;
  const std::int64_t excess = before.cleared + sale.billing.minor_units - authorized;
  return excess > authorized / 4 ? Doubt::large_excess : Doubt::none;
}

/// A posting that a message made stands for the presentments to come, so only the difference posts.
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

/// A hold that the presentment released does not come back.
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

Match match_for_reversal(const Case& on, const Presentment& reversal, ledger::AccountId account) {
  if (reversal.mark.arn == 0) return find_match(on, reversal, account);
  const CardEvent* original = find_standing(on, reversal);
  if (original == nullptr) return {};
  const CardEvent& latest = latest_in_transaction(on, *original);
  const base::Money amount = reversal.sale.billing;
  const bool covers =
      latest.position.currency == amount.currency && latest.position.cleared >= amount.minor_units;
  return covers ? Match{original, &latest, MatchRule::arn} : Match{};
}

base::Result<Cleared> reverse_presentment(Case& on, const Presentment& reversal, Booking booking) {
  const std::int64_t amount = reversal.sale.billing.minor_units;
  const Match match = match_for_reversal(on, reversal, booking.account);
  if (match.event != nullptr) return take_back(on, reversal, match, amount);
  Draft draft = clearing_draft(on, reversal, {});
  set_cleared(on, draft, booking.account, amount, amount, 0);
  draft.event.position.credit = !is_credit(reversal.sale.operation);
  return record_clearing(on, draft, MatchRule::none,
                         booking.doubt != Doubt::none ? booking.doubt : Doubt::no_original);
}

base::Result<Cleared> clear_on(Case& on, const Presentment& presentment) {
  const Booking booking = booking_for(on, presentment.sale.billing.currency);
  if (presentment.is_reversal) return reverse_presentment(on, presentment, booking);
  return present(on, presentment, find_match(on, presentment, booking.account), booking);
}

/// A token that has moved to a replacement card still has transactions on the cards before.
const Card* card_that_paid(Tables& tables, const Presentment& presentment, tables::Step& step) {
  if (const Card* card = find_card(tables, presentment.card)) return card;
  const Card* newest = find_cleared_card(tables, presentment.card);
  for (CardId id = newest != nullptr ? newest->id : CardId{}; id;
       id = step.at(tables.card_profiles, id).replaces) {
    const Case on = open_case(tables, &tables.cards.at(id), 0, step);
    if (find_standing(on, presentment) != nullptr ||
        find_match(on, presentment, on.wallet->id).event != nullptr) {
      return on.card;
    }
  }
  return newest;
}

Case case_of(Tables& tables, const CardEvent& event, tables::Step& step) {
  return open_case(tables, event.card ? &tables.cards.at(event.card) : nullptr, event.stranger,
                   step);
}

auto unfit(std::string field, std::string why) {
  return base::fail(base::ErrorCode::conflict, std::move(field), std::move(why));
}

base::Result<Cleared> join_by_hand(Tables& tables, const Presentment& presentment,
                                   TransactionId transaction, tables::Step& step) {
  const CardEvent* first = step.find(tables.events, EventId{transaction.number});
  if (first == nullptr || first->follows || !first->card) {
    return base::fail(base::ErrorCode::not_found, "transaction_id", "no card has this transaction");
  }
  Case on = case_of(tables, *first, step);
  const Match match{first, &latest_in_transaction(on, *first), MatchRule::by_hand};
  const Position& position = match.latest->position;
  const base::Money amount = presentment.sale.billing;
  if (on.wallet->currency != amount.currency ||
      (position.account && position.account != on.wallet->id)) {
    return unfit("transaction_id", "its money is not in a wallet of the record's currency");
  }
  if (position.credit != is_credit(presentment.sale.operation)) {
    return unfit("transaction_id", "its money goes the other way");
  }
  if (!presentment.is_reversal) return present(on, presentment, match, {on.wallet->id});
  if (position.cleared < amount.minor_units) {
    return unfit("transaction_id", "less than the record's amount has cleared on it");
  }
  return take_back(on, presentment, match, amount.minor_units);
}

base::Result<Cleared> write_off_presentment(Case& on, const Presentment& presentment) {
  const base::Money amount = presentment.sale.billing;
  const ledger::AccountId losses = own_account(on, ledger::Role::write_offs, amount.currency);
  Draft draft = clearing_draft(on, presentment, {});
  set_cleared(on, draft, losses, amount.minor_units, amount.minor_units, 0);
  draft.event.position.credit = is_credit(presentment.sale.operation) != presentment.is_reversal;
  return record_clearing(on, draft, MatchRule::by_hand, Doubt::none);
}

/// What a message had posted before the presentment stays, unless it is to be written off.
base::Result<> lift(Case& on, const CardEvent& event, Presentment presentment, bool whole) {
  const Match own{&event, &latest_in_transaction(on, event), MatchRule::by_hand};
  const std::int64_t amount = presentment.sale.billing.minor_units;
  const bool stands = presentment.is_reversal
                          ? !event.follows
                          : event.clearing.arn == 0 || find_standing(on, presentment, event.id);
  if (!stands || own.latest->position.cleared < amount) {
    return unfit("status", "the record has been reversed since");
  }
  const std::int64_t earlier =
      event.amends ? on.step.at(on.tables.events, event.amends).position.posted : 0;
  presentment.is_reversal = true;
  return take_back(on, presentment, own, whole ? amount : event.position.posted - earlier)
      .map([](const Cleared& /*taken*/) {});
}

}  // namespace

const Card* find_cleared_card(const Tables& tables, const hsm::Fingerprint& number) {
  if (const Card* card = find_card(tables, number)) return card;
  const DeviceTokenIndex* entry = tables.device_token_index.find(number.digest);
  return entry != nullptr ? &tables.cards.at(tables.device_tokens.at(entry->token).card) : nullptr;
}

base::Result<Cleared> clear(Tables& tables, const Presentment& presentment, tables::Step& step) {
  Case on = open_case(tables, card_that_paid(tables, presentment, step),
                      stranger_of(presentment.card), step);
  return clear_on(on, presentment);
}

base::Result<Cleared> move_presentment(Tables& tables, const Moved& moved,
                                       const Destination& destination, tables::Step& step) {
  const CardEvent posted = step.at(tables.events, moved.event);
  const Presentment presentment{.last_digits = posted.last_digits,
                                .sale = posted.message,
                                .mark = {moved.new_record, posted.clearing.arn},
                                .part = moved.part,
                                .is_reversal = posted.type == EventType::clearing_reversal};
  if (destination.transaction == posted.transaction()) {
    return unfit("transaction_id", "the record is already on it");
  }
  Case from = case_of(tables, posted, step);
  if (auto lifted = lift(from, posted, presentment, destination.is_written_off); !lifted) {
    return base::fail(lifted);
  }
  if (destination.is_written_off) return write_off_presentment(from, presentment);
  if (destination.transaction) {
    return join_by_hand(tables, presentment, destination.transaction, step);
  }
  Case to = open_case(tables, &tables.cards.at(destination.card), 0, step);
  if (to.wallet->currency != presentment.sale.billing.currency) {
    return unfit("card_id", "its wallet is not in the record's currency");
  }
  return clear_on(to, presentment);
}

}  // namespace issuing
