#include <map>

#include "clearing/settlement/day.hpp"
#include "clearing/settlement/tally.hpp"

namespace clearing::settlement {
namespace {

using CycleOrder = std::tuple<base::Date, Network, base::Currency>;
using ByCurrency = std::map<base::Currency, std::int64_t>;

/// What the records and the postings say of a share.
struct Recount {
  Sums sums;
  ByCurrency billed;
  ByCurrency settled;
  ByCurrency result;
  std::int64_t payable = 0;
  std::int64_t interchange = 0;
};

class Audit {
 public:
  Audit(const tables::Reader& stored, tables::Findings& findings)
      : stored_(stored), findings_(findings) {}

  void run() {
    stored_.all<Settlement>([&](const Settlement& it) { ids_[Cycle::fields(it.cycle)] = it.id; });
    stored_.all<Record>([&](const Record& record) {
      count(record, 1);
      if (record.replaces) count(stored_.at<Record>(record.replaces), -1);
    });
    if (!ids_.empty()) {
      stored_.all<ledger::Posting>([&](const ledger::Posting& posting) { count(posting); });
    }
    stored_.all<Settlement>([&](const Settlement& settlement) { check(settlement); });
    findings_.expect(shares_.empty(), "{} tenants have records or postings, and no share of them",
                     shares_.size());
  }

 private:
  void count(const Record& record, std::int64_t sign) {
    const Facts& facts = record.facts;
    if (!facts.moves_money() && !states_a_net(facts)) return;
    const Cycle cycle = cycle_of(facts);
    const auto id = ids_.find(Cycle::fields(cycle));
    findings_.expect(id != ids_.end(), "clearing record {} has no settlement", record.id.number);
    if (id == ids_.end()) return;
    const std::int64_t settled = sign * facts.sign() * facts.settlement.minor_units;
    if (!facts.moves_money()) {
      positions_[id->second] += settled;
      return;
    }
    Recount& share = shares_[{id->second, record.cleared.tenant}];
    findings_.expect(share.sums.add(facts, sign), "a settlement's sum is past its limit");
    share.billed[facts.billing.currency] += sign * facts.sign() * facts.billing.minor_units;
    share.settled[facts.billing.currency] += settled;
  }

  void count(const ledger::Posting& posting) {
    if (posting.purpose != ledger::Purpose::settlement) return;
    for (const ledger::Line& line : posting.lines) {
      const auto account = stored_.at<ledger::Account>(line.account);
      Recount& share = shares_[{{posting.cause}, account.tenant}];
      if (account.role == ledger::Role::network_payable) share.payable += line.amount;
      if (account.role == ledger::Role::interchange) share.interchange += line.amount;
      if (account.role == ledger::Role::exchange_result) {
        share.result[account.currency] += line.amount;
      }
    }
  }

  void check(const Share& share) {
    const auto [settlement, tenant] = share.id;
    Recount recount = std::move(shares_[{settlement, tenant}]);
    shares_.erase({settlement, tenant});
    bool as_recorded = share.sums == recount.sums;
    bool as_posted = share.outstanding() == recount.payable &&
                     share.sums.interchange.amount == -recount.interchange;
    for (const Exchange& exchange : share.exchanges) {
      as_recorded = as_recorded && exchange.billed == recount.billed[exchange.currency] &&
                    exchange.settled == recount.settled[exchange.currency];
      as_posted = as_posted && exchange.result == recount.result[exchange.currency];
    }
    findings_.expect(as_recorded && share.exchanges.size() == recount.billed.size(),
                     "tenant {}'s share of settlement {} is not the sum of its records",
                     tenant.number, settlement.number);
    findings_.expect(as_posted, "tenant {}'s share of settlement {} is not what was posted",
                     tenant.number, settlement.number);
  }

  void check(const Settlement& settlement) {
    const std::uint64_t number = settlement.id.number;
    Sums sums;
    std::int64_t drawn = 0;
    for (const base::TenantId tenant : settlement.tenants) {
      const auto share = stored_.at<Share>({settlement.id, tenant});
      check(share);
      findings_.expect(sums.add(share.sums), "a settlement's sum is past its limit");
      drawn += share.paid;
    }
    std::int64_t covered = 0;
    for (const Payment& payment : settlement.payments) covered += payment.covered;
    findings_.expect(sums == settlement.sums, "settlement {} is not the sum of its shares", number);
    findings_.expect(drawn == settlement.paid && covered == settlement.paid,
                     "settlement {} is not paid as its shares and its payments say", number);
    findings_.expect(settlement.position.value_or(0) == positions_[settlement.id],
                     "settlement {} has a position that its records do not", number);
    const auto day =
        stored_.find<SettlementsOfDay>({settlement.cycle.date}).value_or(SettlementsOfDay{});
    findings_.expect(std::ranges::count(day.settlements, settlement.id) == 1,
                     "settlement {} is not listed under its day", number);
  }

  const tables::Reader& stored_;
  tables::Findings& findings_;
  std::map<CycleOrder, SettlementId> ids_;
  std::map<SettlementId, std::int64_t> positions_;
  std::map<std::pair<SettlementId, base::TenantId>, Recount> shares_;
};

}  // namespace

void verify(const tables::Reader& stored, tables::Findings& findings) {
  Audit(stored, findings).run();
  verify_days(stored, findings);
}

}  // namespace clearing::settlement
