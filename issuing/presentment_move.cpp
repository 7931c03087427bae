#include "issuing/presentment_posting.hpp"

// What an operator does with a presentment that has posted.
namespace issuing {
namespace {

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
  if (first->message.on_us != 0) {
    return unfit("transaction_id", "one of our own terminals took it, so it never clears");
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

/// What a message had posted before the presentment stays, unless it is to be written off.
base::Result<> lift(Case& on, const CardEvent& event, Presentment presentment, bool whole) {
  const Match own{&event, &latest_in_transaction(on, event), MatchRule::by_hand};
  const std::int64_t amount = presentment.sale.billing.minor_units;
  const auto is_whole = [&](const Standing& standing) {
    return standing.event != nullptr && standing.amount == amount;
  };
  const bool stands =
      presentment.is_reversal
          ? !event.follows
          : event.clearing.arn == 0 || is_whole(find_standing(on, presentment, event.id));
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
