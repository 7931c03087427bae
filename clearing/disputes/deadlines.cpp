#include "clearing/disputes/deadlines.hpp"

#include "base/names.hpp"
#include "clearing/disputes/reasons.hpp"

namespace clearing::disputes {
namespace {

Awaited awaited_in(Status status) {
  switch (status) {
    case Status::opened:
    case Status::chargeback_reversed: return Awaited::chargeback;
    case Status::chargeback_sent:
    case Status::charged_back: return Awaited::second_presentment;
    case Status::second_presented: return Awaited::answer;
    default: return Awaited::none;
  }
}

int days_for(Awaited awaited, const Periods& periods, const Dispute& dispute) {
  const Reason* reason = find_reason(dispute.network, dispute.reason.view());
  if (awaited == Awaited::chargeback) {
    return periods.chargeback.value_or(reason != nullptr ? reason->days : 120);
  }
  if (awaited == Awaited::answer) return periods.answer.value_or(usual_answer_days);
  const bool is_visa = reason != nullptr && reason->network == Network::visa;
  return periods.second_presentment.value_or(is_visa ? 30 : 45);
}

}  // namespace

std::string_view name_of(Awaited awaited) {
  return base::name_among(
      {"none", "chargeback", "second_presentment", "answer", "provisional_credit"}, awaited);
}

std::vector<Deadline> deadlines_of(const Dispute& dispute) {
  std::vector<Deadline> running;
  running.reserve(2);
  const Awaited awaited = awaited_in(dispute.status);
  if (awaited != Awaited::none && (awaited != Awaited::chargeback || dispute.claim() > 0)) {
    running.push_back({awaited, dispute.status_due});
  }
  if (dispute.is_open() && dispute.granted == 0 && dispute.claim() > 0 &&
      dispute.credit_due != base::Date{}) {
    running.push_back({Awaited::provisional_credit, dispute.credit_due});
  }
  std::ranges::stable_sort(running, {}, &Deadline::date);
  return running;
}

base::Date settled_on(const Record& record, base::Instant now) {
  if (record.facts.settlement_date != base::Date{}) return record.facts.settlement_date;
  return day_of(record.at != base::Instant{} ? record.at : now);
}

Periods periods_of(const Tables& tables, base::TenantId tenant) {
  const Periods* own = tables.periods.find({tenant});
  return own != nullptr ? *own : Periods{{tenant}};
}

base::Date status_due(const Periods& periods, const Dispute& dispute, base::Date since) {
  const Awaited awaited = awaited_in(dispute.status);
  if (awaited == Awaited::none) return {};
  return since + std::chrono::days(days_for(awaited, periods, dispute));
}

base::Date credit_due(const Periods& periods, base::Date opened) {
  int left = periods.provisional_credit.value_or(usual_credit_days);
  if (left == 0) return {};
  base::Date day = opened;
  while (left > 0) {
    day += std::chrono::days(1);
    if (std::chrono::weekday(day).iso_encoding() <= 5) --left;
  }
  return day;
}

}  // namespace clearing::disputes
