#include <map>

#include "clearing/disputes/hooks.hpp"
#include "clearing/disputes/rows.hpp"

namespace clearing::disputes {
namespace {

using Balances = std::map<std::pair<base::TenantId, base::Currency>, std::int64_t>;

/// What a case's history has paid out of `disputes`, by the role of the other account. The
/// network's records count as paid to `network_payable`.
struct Trail {
  std::map<ledger::Role, std::int64_t> paid;
  std::int64_t attached = 0;  ///< Of that, what only came through suspense.
  std::int64_t refunded = 0;
  bool is_sound = true;
};

void follow_transfer(const tables::Reader& stored, const Dispute& dispute, wallets::TransferId id,
                     Trail& trail) {
  const auto transfer = stored.at<wallets::Transfer>(id);
  const wallets::Order& order = transfer.order;
  const auto from = stored.at<ledger::Account>(order.from);
  const auto to = stored.at<ledger::Account>(order.to);
  const bool is_out = from.role == ledger::Role::disputes;
  const ledger::Account& other = is_out ? to : from;
  trail.paid[other.role] += is_out ? order.amount : -order.amount;
  trail.is_sound = trail.is_sound && (is_out || to.role == ledger::Role::disputes) &&
                   transfer.status == wallets::TransferStatus::completed &&
                   transfer.tenant == dispute.tenant && transfer.currency == dispute.currency &&
                   (other.role != ledger::Role::wallet || other.id == dispute.wallet);
}

Trail trail_of(const tables::Reader& stored, const Dispute& dispute) {
  Trail trail;
  for (EventId id = dispute.last_event; id;) {
    const auto event = stored.at<Event>(id);
    trail.is_sound = trail.is_sound && event.dispute == dispute.id && event.previous < id;
    if (!trail.is_sound) break;
    id = event.previous;
    for (const auto transfer : event.transfers) follow_transfer(stored, dispute, transfer, trail);
    if (event.type == EventType::refunded) {
      trail.refunded += event.amount;
    } else if (event.type == EventType::refund_undone) {
      trail.refunded -= event.amount;
    } else if (event.record && event.type != EventType::record_waiting) {
      const auto record = stored.at<Record>(event.record);
      const std::int64_t paid = record.facts.billing.minor_units * record.facts.sign();
      (record.booked_to == ledger::Role::disputes ? trail.paid[ledger::Role::network_payable]
                                                  : trail.attached) += paid;
    }
  }
  return trail;
}

void verify_money(const tables::Reader& stored, const Dispute& dispute,
                  tables::Findings& findings) {
  using enum ledger::Role;
  Trail trail = trail_of(stored, dispute);
  const Moved& moved = dispute.moved;
  const std::uint64_t number = dispute.id.number;
  findings.expect(trail.is_sound && trail.paid[wallet] == moved.credited &&
                      trail.paid[dispute_losses] == -moved.loss &&
                      trail.paid[exchange_result] == moved.exchange &&
                      trail.paid[dispute_suspense] == moved.surplus + trail.attached,
                  "dispute {} is not what its transfers say", number);
  findings.expect(
      -(trail.paid[network_payable] + trail.attached) == dispute.recovered() + moved.exchange &&
          trail.refunded == dispute.refunded,
      "dispute {} is not what its records say", number);
  findings.expect(moved.credited == dispute.due_to_holder() && moved.credited <= dispute.claim(),
                  "dispute {} has credited its holder wrongly", number);
  findings.expect(dispute.is_open() || dispute.balance() == 0,
                  "dispute {} is closed, and has left money in disputes", number);
}

void verify_indexes(const tables::Reader& stored, const Dispute& dispute,
                    tables::Findings& findings) {
  const auto is_listed = [&](List list) {
    return stored.find<Listed>({list, dispute.id}).has_value();
  };
  const auto on_card = stored.find<CardCases>({dispute.card}).value_or(CardCases{}).cases;
  const auto on_arn = stored.find<ArnCases>(dispute.clues.arn).value_or(ArnCases{}).cases;
  findings.expect(is_listed(List::open) == dispute.is_open() &&
                      is_listed(List::waiting_for_file) == dispute.waits_for_file() &&
                      std::ranges::count(on_card, dispute.id, &CardCases::Entry::dispute) == 1 &&
                      (dispute.clues.arn == 0 || std::ranges::count(on_arn, dispute.id) == 1),
                  "dispute {} is not listed as it should be", dispute.id.number);
}

void verify_claims(const tables::Reader& stored, const CardCases& on_card,
                   tables::Findings& findings) {
  std::map<RecordId, std::int64_t> taken;
  for (const CardCases::Entry& entry : on_card.cases) {
    taken[entry.record] += stored.at<Dispute>(entry.dispute).taken();
  }
  for (const auto& [record, amount] : taken) {
    findings.expect(amount <= stored.at<Record>(record).facts.billing.minor_units,
                    "the disputes of clearing record {} add up to more than it", record.number);
  }
}

}  // namespace

void verify(const tables::Reader& stored, tables::Findings& findings) {
  Balances unexplained;
  stored.all<Dispute>([&](const Dispute& dispute) {
    verify_money(stored, dispute, findings);
    verify_indexes(stored, dispute, findings);
    unexplained[{dispute.tenant, dispute.currency}] -= dispute.balance();
  });
  stored.all<CardCases>([&](const CardCases& cases) { verify_claims(stored, cases, findings); });
  stored.all<ledger::SystemAccount>([&](const ledger::SystemAccount& entry) {
    if (entry.id.role != ledger::Role::disputes) return;
    unexplained[{entry.id.tenant, entry.id.currency}] +=
        stored.at<ledger::Account>(entry.account).posted;
  });
  for (const auto& [key, amount] : unexplained) {
    findings.expect(amount == 0, "tenant {}'s disputes account is {} from what its cases say",
                    key.first.number, base::format_money({amount, key.second}));
  }
}

}  // namespace clearing::disputes
