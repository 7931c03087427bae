#include "clearing/disputes/effects.hpp"
#include "clearing/disputes/hooks.hpp"
#include "clearing/disputes/ties.hpp"

// Finds the case of a chargeback or a second presentment that a file brings.
namespace clearing::disputes {
namespace {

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
  return std::tuple(dispute.reference == facts.chargeback_reference && dispute.sent_amount > 0,
                    has_room, dispute.sent_amount > 0 || dispute.is_open(),
                    effect.worth == dispute.sent_or_whole(), dispute.sent_amount > 0,
                    dispute.is_open());
}

}  // namespace

void load_for(clearing::Tables& all, std::span<const Item> items, tables::Step& step) {
  Tables& tables = *all.cases;
  if (tables.disputes.last_kept_number() == 0) return;
  std::vector<std::uint64_t> arns;
  std::vector<DisputeId> ids;
  for (const Item& item : items) {
    if (!is_about_a_dispute(item.facts) && !item.facts.is_credit) continue;
    const std::uint64_t arn = item.presentment.mark.arn;
    if (arn != 0) arns.push_back(arn);
    if (arn != 0 && is_about_a_dispute(item.facts)) continue;
    const issuing::Card* card = find_cleared_card(all.issuing, item.presentment.card);
    const CardCases* on_card = card != nullptr ? tables.by_card.find({card->id}) : nullptr;
    if (on_card == nullptr) continue;
    for (const CardCases::Entry& entry : on_card->cases) ids.push_back(entry.dispute);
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

}  // namespace clearing::disputes
