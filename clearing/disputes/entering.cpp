#include "clearing/disputes/entering.hpp"

#include "clearing/batch.hpp"
#include "clearing/disputes/deadlines.hpp"
#include "clearing/disputes/effects.hpp"

namespace clearing::disputes {
namespace {

/// Only a chargeback that we have sent, or a ruling that we have asked for, can be repaid.
base::Result<Effect> effect_of_entry(const Dispute& dispute, const Facts& facts,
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
  const bool undoes_a_win = facts.is_reversal && dispute.taken() == dispute.amount;
  if (undoes_a_win || may_take(dispute, facts, effect)) return effect;
  return conflict("status", fmt::format("the case is closed, as {}", name_of(dispute.status)));
}

/// With no amounts yet.
Facts facts_of_entry(const Dispute& dispute, const Facts& presented, const Entry& entry) {
  Facts facts;
  facts.network = presented.network;
  facts.kind = Kind::chargeback;
  facts.operation = presented.operation;
  facts.is_reversal = entry.is_reversal;
  facts.is_credit = !entry.is_reversal;
  facts.billing.currency = dispute.currency;
  facts.settlement.currency = presented.settlement.currency;
  facts.interchange = entry.interchange;
  facts.settlement_date = entry.date;
  facts.arn = presented.arn;
  facts.reason_code = dispute.reason;
  facts.chargeback_reference = dispute.reference;
  return facts;
}

/// A slip here would join a day's net, so each figure is held against the presentment's.
base::Result<> check_entry(const Facts& entered, const Facts& presented, std::int64_t at_its_rate,
                           base::Date today) {
  const auto unfit = [](std::string field, std::string why) {
    return base::fail(base::ErrorCode::invalid_value, std::move(field), std::move(why));
  };
  const base::Money settled = entered.settlement;
  if (entered.settlement_date < presented.settlement_date) {
    return unfit("date", "is before the presentment settled");
  }
  // The network's day may be ahead of ours.
  if (entered.settlement_date > std::max(today + std::chrono::days(1), presented.settlement_date)) {
    return unfit("date", "has not begun");
  }
  if (std::abs(settled.minor_units - at_its_rate) > std::max<std::int64_t>(at_its_rate / 4, 1)) {
    return unfit("settlement_amount", "must be within a quarter of " +
                                          base::format_money({at_its_rate, settled.currency}));
  }
  const std::int64_t most = std::max(std::abs(presented.interchange), settled.minor_units / 10);
  if (std::abs(entered.interchange) <= most) return {};
  return unfit("interchange", "may be at most " + base::format_money({most, settled.currency}));
}

}  // namespace

base::Result<> enter_chargeback(clearing::Tables& all, DisputeId id, const Entry& entry,
                                std::string_view note, tables::Step& step) {
  const Dispute dispute = step.at(all.cases->disputes, id);
  const Facts presented = step.at(all.records, dispute.record).facts;
  Record record{.id = step.next_id(all.records),
                .facts = facts_of_entry(dispute, presented, entry),
                .booked_to = ledger::Role::disputes,
                .dispute = id};
  record.cleared.tenant = dispute.tenant;
  record.cleared.card = dispute.card;
  record.cleared.transaction = dispute.transaction;
  const auto effect = effect_of_entry(dispute, record.facts, entry.amount);
  if (!effect) return base::fail(effect);
  const auto at_its_rate = base::scale(effect->worth, presented.settlement.minor_units,
                                       presented.billing.minor_units, base::Rounding::half_up);
  record.facts.billing.minor_units = effect->worth;
  record.facts.settlement.minor_units = entry.settled > 0 ? entry.settled : at_its_rate.value_or(0);
  Batch batch(all, step);
  return check_entry(record.facts, presented, at_its_rate.value_or(0), day_of(step.now()))
      .and_then([&] {
        return may_take(dispute, record.facts, *effect) ? base::Result<>()
                                                        : reopen(all, dispute, 0, step);
      })
      .and_then([&] {
        return apply_record(all, step.at(all.cases->disputes, id), record, *effect,
                            {.note = std::string(note)}, step);
      })
      .and_then([&] { return batch.keep(record, {}); })
      .and_then([&](const Record& /*kept*/) { return batch.finish(); });
}

}  // namespace clearing::disputes
