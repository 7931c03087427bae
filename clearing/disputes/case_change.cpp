#include "clearing/disputes/case_change.hpp"

#include "clearing/disputes/deadlines.hpp"
#include "clearing/interchange/hook.hpp"
#include "clearing/interchange/rates.hpp"

namespace clearing::disputes {
namespace {

using ledger::Role;

std::string_view description_of(Role to, std::int64_t amount) {
  switch (to) {
    case Role::wallet: return amount > 0 ? "Dispute credit" : "Dispute credit withdrawn";
    case Role::dispute_losses: return amount > 0 ? "Dispute loss recovered" : "Dispute loss";
    case Role::exchange_result: return "Exchange difference on a dispute";
    default: return amount > 0 ? "Dispute to suspense" : "Dispute from suspense";
  }
}

/// While a case is open, the gap between the holder and the network stays in `disputes`.
base::Result<> rebalance(clearing::Tables& all, Dispute& dispute, Event& event,
                         tables::Step& step) {
  const Moved was = dispute.moved;
  Moved& now = dispute.moved;
  now.credited = dispute.due_to_holder();
  const std::int64_t gap = dispute.is_open() ? 0 : now.credited - dispute.recovered();
  now.loss = std::max<std::int64_t>(gap, 0);
  now.surplus = std::max<std::int64_t>(-gap, 0);
  const auto pay = [&](Role to, std::int64_t amount) {
    return pay_from_case(all, dispute, to, amount, event, step);
  };
  return pay(Role::wallet, now.credited - was.credited)
      .and_then([&] { return pay(Role::dispute_losses, was.loss - now.loss); })
      .and_then([&] { return pay(Role::dispute_suspense, now.surplus - was.surplus); });
}

/// What the holder keeps of a closed case is no longer spend. A merchant's refund lowers that, and
/// takes the reward back itself.
base::Result<> adjust_reward(clearing::Tables& all, Dispute& dispute, tables::Step& step) {
  const std::int64_t kept = dispute.is_open() ? 0 : dispute.moved.credited;
  const std::int64_t was = std::exchange(dispute.unrewarded, kept);
  if (kept > was) {
    return interchange::take_back_reward(all, dispute.record, kept - was, step)
        .map([&](std::int64_t taken) { dispute.reward_taken += taken; });
  }
  if (kept == was || dispute.reward_taken <= 0) return {};
  const std::int64_t back =
      dispute.reward_taken - interchange::part_of(dispute.reward_taken, kept, was);
  dispute.reward_taken -= back;
  return interchange::restore_reward(all, dispute.record, was - kept, back, step);
}

/// What has gone to a chain cannot be recalled, so an open case's credit stays in its wallet.
void withhold_provisional(clearing::Tables& all, const Dispute& dispute, tables::Step& step) {
  if (!all.ledger.accounts.at(dispute.wallet).is_mirror) return;
  const auto provisional = [](const Dispute* one) {
    return one != nullptr && one->is_open() ? one->moved.credited : 0;
  };
  const std::int64_t more =
      provisional(&dispute) - provisional(step.find(all.cases->disputes, dispute.id));
  if (more != 0) all.issuing.funding->withhold(dispute.wallet, more, step);
}

void relist(Tables& tables, const Dispute& dispute, tables::Step& step) {
  const Dispute* before = step.find(tables.disputes, dispute.id);
  const auto update = [&](List list, bool was, bool is) {
    if (is && !was) step.put(tables.lists, Listed{{{list, dispute.id}}});
    if (was && !is) step.erase(tables.lists, {list, dispute.id});
  };
  update(List::open, before != nullptr && before->is_open(), dispute.is_open());
  update(List::waiting_for_file, before != nullptr && before->waits_for_file(),
         dispute.waits_for_file());
}

Status stage_of(const Dispute& dispute) {
  if (dispute.represented > 0) {
    return dispute.is_escalated || dispute.arbitrated > 0 ? Status::arbitration
                                                          : Status::second_presented;
  }
  if (dispute.charged_back + dispute.arbitrated > 0) return Status::charged_back;
  // With nothing sent it would be `opened`, and the next file would charge it back unasked.
  return dispute.sent_amount > 0 ? Status::chargeback_sent : Status::chargeback_reversed;
}

}  // namespace

base::Result<> pay_from_case(clearing::Tables& all, const Dispute& dispute, Role to,
                             std::int64_t amount, Event& event, tables::Step& step) {
  if (amount == 0) return {};
  const auto account = [&](Role role) {
    return role == Role::wallet
               ? dispute.wallet
               : system_account(all.ledger, {dispute.tenant, role, dispute.currency}, step);
  };
  wallets::Order order{.flow = wallets::Flow::dispute,
                       .from = account(Role::disputes),
                       .to = account(to),
                       .amount = std::abs(amount),
                       .description = std::string(description_of(to, amount)),
                       .is_forced = true};
  if (amount < 0) std::swap(order.from, order.to);
  return make_transfer(all.wallets, order, step).map([&](wallets::TransferId made) {
    event.transfers.push_back(made);
  });
}

base::Result<> store_case(clearing::Tables& all, Dispute dispute, Event event, tables::Step& step) {
  Tables& tables = *all.cases;
  if (auto moved = rebalance(all, dispute, event, step); !moved) return moved;
  if (auto adjusted = adjust_reward(all, dispute, step); !adjusted) return adjusted;
  withhold_provisional(all, dispute, step);
  event.id = step.next_id(tables.events);
  event.at = step.now();
  event.tenant = dispute.tenant;
  event.dispute = dispute.id;
  event.previous = std::exchange(dispute.last_event, event.id);
  event.status = dispute.status;
  event.credited = dispute.moved.credited;
  relist(tables, dispute, step);
  step.put(tables.events, event);
  step.put(tables.disputes, dispute);
  return {};
}

void restage(clearing::Tables& all, Dispute& dispute, base::Date since, tables::Step& step) {
  const Status stage = stage_of(dispute);
  if (std::exchange(dispute.status, stage) == stage) return;
  if (stage == Status::chargeback_reversed) {
    since = settled_on(step.at(all.records, dispute.record), step.now());
  }
  dispute.status_due = status_due(periods_of(*all.cases, dispute.tenant), dispute, since);
}

std::vector<Dispute> load_cases(Tables& tables, std::span<const DisputeId> ids,
                                tables::Step& step) {
  step.load(tables.disputes, ids);
  std::vector<Dispute> cases;
  cases.reserve(ids.size());
  for (const DisputeId id : ids) cases.push_back(step.at(tables.disputes, id));
  return cases;
}

std::vector<Dispute> cases_on(Tables& tables, issuing::CardId card, RecordId only,
                              tables::Step& step) {
  const CardCases* on_card = tables.by_card.find({card});
  if (on_card == nullptr) return {};
  std::vector<DisputeId> ids;
  for (const CardCases::Entry& entry : on_card->cases) {
    if (!only || entry.record == only) ids.push_back(entry.dispute);
  }
  return load_cases(tables, ids, step);
}

bool is_on_its_wallet(const clearing::Tables& all, const Dispute& dispute, issuing::CardId card) {
  return !card || account_of(all.issuing.cards.at(card).wallet) == dispute.wallet;
}

}  // namespace clearing::disputes
