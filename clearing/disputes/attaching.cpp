#include "clearing/disputes/attaching.hpp"

#include "clearing/disputes/effects.hpp"

namespace clearing::disputes {
namespace {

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

}  // namespace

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

}  // namespace clearing::disputes
