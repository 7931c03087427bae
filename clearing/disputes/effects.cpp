#include "clearing/disputes/effects.hpp"

#include "clearing/disputes/deadlines.hpp"

namespace clearing::disputes {
namespace {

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

}  // namespace

bool is_about_a_dispute(const Facts& facts) {
  return facts.kind == Kind::chargeback || facts.kind == Kind::second_presentment;
}

bool is_about_a_debit(const Facts& facts) {
  return facts.is_credit == ((facts.kind == Kind::chargeback) != facts.is_reversal);
}

Effect effect_on(const Dispute& dispute, const Facts& facts, base::Money at_merchant) {
  const auto effect = [&](std::int64_t Dispute::* total, EventType type, std::int64_t expected) {
    if (facts.is_reversal) expected = dispute.*total;
    return Effect{total, type, worth_in(dispute, facts.billing.minor_units, at_merchant, expected)};
  };
  const std::int64_t sent = dispute.sent_or_whole();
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

bool has_room_for(const Dispute& dispute, const Facts& facts, const Effect& effect) {
  if (facts.is_reversal) return effect.worth <= dispute.*effect.total;
  const std::int64_t most = effect.total == &Dispute::arbitrated
                                ? dispute.represented
                                : std::max(dispute.amount, dispute.charged_back);
  return dispute.*effect.total + effect.worth <= most;
}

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
    dispute.sent_amount =
        std::max(dispute.sent_amount, std::min(dispute.charged_back, dispute.amount));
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

}  // namespace clearing::disputes
