#include "clearing/batch.hpp"
#include "clearing/disputes/attaching.hpp"
#include "clearing/disputes/deadlines.hpp"
#include "clearing/disputes/history.hpp"
#include "clearing/disputes/hooks.hpp"
#include "clearing/disputes/ties.hpp"

// The network's chargebacks and second presentments, on their cases.
namespace clearing::disputes {
namespace {

bool is_about_a_dispute(const Facts& facts) {
  return facts.kind == Kind::chargeback || facts.kind == Kind::second_presentment;
}

/// Whether its money goes the way that it does for a disputed debit.
bool is_about_a_debit(const Facts& facts) {
  return facts.is_credit == ((facts.kind == Kind::chargeback) != facts.is_reversal);
}

/// What a record does to one case.
struct Effect {
  std::int64_t Dispute::* total;
  EventType type;
  std::int64_t worth;  ///< At the presentment's rate. The rest of its amount is exchange.
};

/// `at_merchant` has no currency if it is not known.
std::int64_t worth_in(const Dispute& dispute, std::int64_t billed, base::Money at_merchant,
                      std::int64_t expected) {
  const base::Money whole = dispute.merchant_amount;
  if (at_merchant.currency == whole.currency && whole.minor_units > 0) {
    const auto worth = whole.currency == dispute.currency
                           ? at_merchant.minor_units
                           : base::scale(at_merchant.minor_units, dispute.amount, whole.minor_units,
                                         base::Rounding::half_up)
                                 .value_or(billed);
    // The merchant's amount was rounded once already, to a unit that may be worth many of ours.
    const bool is_expected = whole.currency != dispute.currency &&
                             base::scale(expected, whole.minor_units, dispute.amount,
                                         base::Rounding::half_up) == at_merchant.minor_units;
    return is_expected ? expected : std::min(worth, base::max_amount);
  }
  return dispute.is_converted && std::abs(billed - expected) <= expected / 10 ? expected : billed;
}

Effect effect_on(const Dispute& dispute, const Facts& facts, base::Money at_merchant) {
  const auto effect = [&](std::int64_t Dispute::* total, EventType type, std::int64_t expected) {
    if (facts.is_reversal) expected = dispute.*total;
    return Effect{total, type, worth_in(dispute, facts.billing.minor_units, at_merchant, expected)};
  };
  const std::int64_t sent = dispute.sent_amount > 0 ? dispute.sent_amount : dispute.amount;
  if (facts.kind == Kind::second_presentment) {
    return effect(
        &Dispute::represented,
        facts.is_reversal ? EventType::second_presentment_reversed : EventType::second_presented,
        dispute.charged_back > 0 ? dispute.charged_back : sent);
  }
  if (facts.is_reversal) {
    return effect(dispute.arbitrated > 0 ? &Dispute::arbitrated : &Dispute::charged_back,
                  EventType::chargeback_reversed, 0);
  }
  return dispute.represented > 0 && dispute.charged_back > 0
             ? effect(&Dispute::arbitrated, EventType::arbitration_charged_back,
                      dispute.represented)
             : effect(&Dispute::charged_back, EventType::charged_back, sent);
}

/// Whether the case has room for it, so that it is neither a repeat nor another case's.
bool has_room_for(const Dispute& dispute, const Facts& facts, const Effect& effect) {
  if (facts.is_reversal) return effect.worth <= dispute.*effect.total;
  const std::int64_t most = effect.total == &Dispute::arbitrated
                                ? dispute.represented
                                : std::max(dispute.amount, dispute.charged_back);
  return dispute.*effect.total + effect.worth <= most;
}

/// A closed case takes only what it was left waiting for, which gives nobody cause to decide anew.
bool may_take(const Dispute& dispute, const Facts& facts, const Effect& effect) {
  if (dispute.is_open()) return true;
  if (!facts.is_credit) return effect.worth <= dispute.moved.surplus;
  return effect.worth <= dispute.moved.loss ||
         (effect.type == EventType::charged_back &&
          dispute.charged_back + effect.worth <= dispute.sent_amount);
}

base::Result<> apply_record(clearing::Tables& all, Dispute dispute, const Record& record,
                            const Effect& effect, Event event, tables::Step& step) {
  const Facts& facts = record.facts;
  dispute.*effect.total += facts.is_reversal ? -effect.worth : effect.worth;
  if (effect.type == EventType::charged_back) {
    dispute.sent_amount = std::max(dispute.sent_amount, dispute.charged_back);
    if (!facts.chargeback_reference.empty()) dispute.reference = facts.chargeback_reference;
  } else if (effect.type == EventType::chargeback_reversed && dispute.charged_back == 0) {
    dispute.sent_amount = 0;
    dispute.file = {};
  }
  if (dispute.represented == 0) dispute.is_escalated = false;
  if (dispute.represented > 0 || !dispute.file) dispute.owes_reversal = false;
  if (dispute.is_open()) restage(all, dispute, settled_on(record, step.now()), step);

  const std::int64_t gain = (effect.worth - facts.billing.minor_units) * facts.sign();
  dispute.moved.exchange += gain;
  event.type = effect.type;
  event.amount = effect.worth;
  event.record = record.id;
  return pay_from_case(all, dispute, ledger::Role::exchange_result, gain, event, step)
      .and_then([&] { return store_case(all, std::move(dispute), std::move(event), step); });
}

bool is_on_its_wallet(const clearing::Tables& all, const Dispute& dispute, issuing::CardId card) {
  return !card || account_of(all.issuing.cards.at(card).wallet) == dispute.wallet;
}

/// By its ARN or, if either lacks one, by what else names the case on its card.
std::vector<Dispute> cases_named_by(clearing::Tables& all, const Record& record, const Clues& clues,
                                    tables::Step& step) {
  Tables& tables = *all.cases;
  const ArnCases* by_arn = clues.arn != 0 ? step.find(tables.by_arn, clues.arn) : nullptr;
  std::vector<Dispute> cases = by_arn != nullptr ? load_cases(tables, by_arn->cases, step)
                                                 : cases_on(tables, record.cleared.card, {}, step);
  std::erase_if(cases, [&](const Dispute& dispute) {
    if (!is_on_its_wallet(all, dispute, record.cleared.card)) return true;
    if (clues.arn != 0 && dispute.clues.arn != 0) return clues.arn != dispute.clues.arn;
    return dispute.reference != record.facts.chargeback_reference &&
           tie_between(dispute.clues, clues) != Tie::named;
  });
  return cases;
}

/// Of a presentment's cases, the greatest is the one that a record is for.
auto likelihood(const Dispute& dispute, const Facts& facts, base::Money at_merchant) {
  const Effect effect = effect_on(dispute, facts, at_merchant);
  const bool has_room = has_room_for(dispute, facts, effect);
  const std::int64_t whole = dispute.sent_amount > 0 ? dispute.sent_amount : dispute.amount;
  return std::tuple(dispute.reference == facts.chargeback_reference && dispute.sent_amount > 0,
                    has_room, dispute.sent_amount > 0 || dispute.is_open(), effect.worth == whole,
                    dispute.sent_amount > 0, dispute.is_open());
}

/// Its claim counts against the presentment again, so nothing may have taken its place.
base::Result<> reopen(clearing::Tables& all, Dispute dispute, std::int64_t returned,
                      tables::Step& step) {
  std::int64_t claimed = dispute.amount + (dispute.taken() < dispute.amount ? returned : 0);
  for (const Dispute& other : cases_on(*all.cases, dispute.card, dispute.record, step)) {
    if (other.id != dispute.id) claimed += other.taken();
  }
  if (claimed > step.at(all.records, dispute.record).facts.billing.minor_units) {
    return conflict("id",
                    "it cannot be reopened: other cases or refunds now cover its presentment");
  }
  dispute.closed = {};
  dispute.owes_reversal = false;
  dispute.status = Status::opened;
  if (dispute.sent_amount + dispute.represented > 0)
    restage(all, dispute, day_of(step.now()), step);
  return store_case(all, std::move(dispute), {.type = EventType::reopened}, step);
}

/// To accept an exception moves no money, so that record is still there to attach.
base::Result<> leave_queue(clearing::Tables& all, RecordId record, std::string_view note,
                           tables::Step& step) {
  if (close_exception(all, record, Remedy::matched, note, step)) return {};
  const ClosedException* found = step.find(all.closed_exceptions, {record});
  if (found == nullptr || found->remedy != Remedy::accepted) {
    return conflict("record_id", "it is no longer in dispute suspense");
  }
  ClosedException closed = *found;
  closed.remedy = Remedy::matched;
  closed.reason = note;
  closed.at = step.now();
  step.put(all.closed_exceptions, closed);
  return {};
}

base::Result<> check_attachable(const clearing::Tables& all, const Dispute& dispute,
                                const Record& record, const Effect& effect) {
  const auto unfit = [](std::string why) { return conflict("record_id", std::move(why)); };
  if (!is_about_a_dispute(record.facts) || !is_about_a_debit(record.facts)) {
    return unfit("it is not a chargeback or a second presentment of a debit");
  }
  if (record.booked_to != ledger::Role::dispute_suspense) return unfit("a case has it already");
  if (record.cleared.tenant != dispute.tenant ||
      !is_on_its_wallet(all, dispute, record.cleared.card)) {
    return unfit("it is not on a card of the case's wallet");
  }
  if (record.facts.billing.currency != dispute.currency) {
    return unfit("it is billed in another currency than the case");
  }
  if (record.facts.is_reversal && !has_room_for(dispute, record.facts, effect)) {
    return unfit("it reverses more than the case has had; attach its original first");
  }
  return {};
}

/// Only a chargeback that we have sent, or a ruling that we have asked for, can be repaid.
base::Result<Effect> effect_of_advice(const Dispute& dispute, const Facts& facts,
                                      std::int64_t amount) {
  Effect effect = effect_on(dispute, facts, {});
  std::int64_t most = dispute.*effect.total;
  if (!facts.is_reversal && effect.total == &Dispute::charged_back) {
    most = dispute.sent_amount - dispute.charged_back;
  } else if (!facts.is_reversal) {
    most = dispute.is_escalated ? dispute.represented - dispute.arbitrated : 0;
  }
  if (most <= 0) {
    return conflict("status", facts.is_reversal
                                  ? "the case has had no chargeback"
                                  : "no chargeback that was sent is still to be repaid");
  }
  if (amount > most) {
    return conflict("amount", "may be at most " + base::format_money({most, dispute.currency}));
  }
  effect.worth = amount > 0 ? amount : std::min(most, dispute.amount);
  if (may_take(dispute, facts, effect)) return effect;
  return conflict("status", fmt::format("the case is closed, as {}", name_of(dispute.status)));
}

/// With no amounts yet.
Facts facts_of_advice(const Dispute& dispute, const Facts& presented, const Advice& advice) {
  Facts facts;
  facts.network = presented.network;
  facts.kind = Kind::chargeback;
  facts.operation = presented.operation;
  facts.is_reversal = advice.is_reversal;
  facts.is_credit = !advice.is_reversal;
  facts.billing.currency = dispute.currency;
  facts.settlement.currency = presented.settlement.currency;
  facts.interchange = advice.interchange;
  facts.settlement_date = advice.date;
  facts.arn = presented.arn;
  facts.reason_code = dispute.reason;
  facts.chargeback_reference = dispute.reference;
  return facts;
}

}  // namespace

void load_for(clearing::Tables& all, std::span<const Item> items, tables::Step& step) {
  Tables& tables = *all.cases;
  if (tables.disputes.last_kept_number() == 0) return;
  std::vector<std::uint64_t> arns;
  std::vector<DisputeId> ids;
  for (const Item& item : items) {
    if (is_about_a_dispute(item.facts) && item.presentment.mark.arn != 0) {
      arns.push_back(item.presentment.mark.arn);
    } else if (is_about_a_dispute(item.facts) || item.facts.is_credit) {
      const issuing::Card* card = find_cleared_card(all.issuing, item.presentment.card);
      const CardCases* on_card = card != nullptr ? tables.by_card.find({card->id}) : nullptr;
      if (on_card == nullptr) continue;
      for (const CardCases::Entry& entry : on_card->cases) ids.push_back(entry.dispute);
    }
  }
  step.load(tables.by_arn, std::span<const std::uint64_t>(arns));
  for (const std::uint64_t arn : arns) {
    if (const ArnCases* found = step.find(tables.by_arn, arn)) {
      ids.insert(ids.end(), found->cases.begin(), found->cases.end());
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  step.load(tables.disputes, std::span<const DisputeId>(ids));
}

base::Result<> see_chargeback(clearing::Tables& all, const issuing::Message& sale, Record& record,
                              tables::Step& step) {
  const Facts& facts = record.facts;
  if (all.cases->disputes.last_kept_number() == 0 || !is_about_a_debit(facts)) return {};
  const std::vector<Dispute> cases = cases_named_by(all, record, clues_of(facts, sale), step);
  if (cases.empty()) return {};
  const Dispute& dispute = *std::ranges::max_element(
      cases, {}, [&](const Dispute& each) { return likelihood(each, facts, sale.amount); });
  record.dispute = dispute.id;
  record.cleared.tenant = dispute.tenant;
  const Effect effect = effect_on(dispute, facts, sale.amount);
  if (facts.billing.currency != dispute.currency || effect.worth == 0 ||
      !has_room_for(dispute, facts, effect) || !may_take(dispute, facts, effect)) {
    return store_case(all, dispute, {.type = EventType::record_waiting, .record = record.id}, step);
  }
  record.booked_to = ledger::Role::disputes;
  record.cleared.doubt = issuing::Doubt::none;
  record.cleared.card = dispute.card;
  record.cleared.transaction = dispute.transaction;
  return apply_record(all, dispute, record, effect, {}, step);
}

base::Result<> attach_chargeback(clearing::Tables& all, DisputeId id, const Record& record,
                                 std::int64_t returned, std::string_view note, tables::Step& step) {
  const Facts& facts = record.facts;
  const auto current = [&] { return step.at(all.cases->disputes, id); };
  const Effect effect = effect_on(current(), facts, {});
  Event event{.note = std::string(note)};
  return check_attachable(all, current(), record, effect)
      .and_then([&] { return leave_queue(all, record.id, note, step); })
      .and_then([&] {
        return may_take(current(), facts, effect) ? base::Result<>()
                                                  : reopen(all, current(), returned, step);
      })
      .and_then([&] {
        return pay_from_case(all, current(), ledger::Role::dispute_suspense,
                             facts.billing.minor_units * facts.sign(), event, step);
      })
      .and_then([&] { return apply_record(all, current(), record, effect, event, step); });
}

base::Result<> enter_chargeback(clearing::Tables& all, DisputeId id, const Advice& advice,
                                std::string_view note, tables::Step& step) {
  const Dispute dispute = step.at(all.cases->disputes, id);
  const Facts presented = step.at(all.records, dispute.record).facts;
  if (advice.date < presented.settlement_date) {
    return base::fail(base::ErrorCode::invalid_value, "date", "is before the presentment settled");
  }
  Record record{.id = step.next_id(all.records),
                .facts = facts_of_advice(dispute, presented, advice),
                .booked_to = ledger::Role::disputes,
                .dispute = id};
  record.cleared.tenant = dispute.tenant;
  record.cleared.card = dispute.card;
  record.cleared.transaction = dispute.transaction;
  const auto effect = effect_of_advice(dispute, record.facts, advice.amount);
  if (!effect) return base::fail(effect);
  const auto at_its_rate = base::scale(effect->worth, presented.settlement.minor_units,
                                       presented.billing.minor_units, base::Rounding::half_up);
  record.facts.billing.minor_units = effect->worth;
  record.facts.settlement.minor_units =
      advice.settled > 0 ? advice.settled : at_its_rate.value_or(0);
  Batch batch(all, step);
  return apply_record(all, dispute, record, *effect, {.note = std::string(note)}, step)
      .and_then([&] { return batch.keep(record, {}); })
      .and_then([&](const Record& /*kept*/) { return batch.finish(); });
}

}  // namespace clearing::disputes
