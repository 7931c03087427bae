#include "clearing/settlement/payment.hpp"

#include "clearing/settlement/draft.hpp"
#include "wallets/friendly_id.hpp"

namespace clearing::settlement {
namespace {

using base::ErrorCode;
using treasury::NetLine;

base::Result<> check_shares(const Settlement& settlement) {
  if (settlement.tenants.size() <= Settlement::max_shares) return {};
  return base::fail(ErrorCode::limit_exceeded, "",
                    fmt::format("the settlement has more than {} shares", Settlement::max_shares));
}

/// Over all its payments in that currency.
std::optional<Rate> rate_paid(const Settlement& settlement, base::Currency currency) {
  Exchange all{currency};
  for (const Payment& payment : settlement.payments) {
    if (payment.amount.currency != currency) continue;
    all.billed += payment.amount.minor_units;
    all.settled += payment.covered;
  }
  auto rate = implied_rate(all);
  if (rate) rate->is_from_bank = true;
  return rate;
}

/// What the network's own amounts in that currency imply, over all shares.
std::optional<Rate> billing_rate(const Tables& tables, const Settlement& settlement,
                                 base::Currency currency) {
  std::vector<Exchange> all{{currency}};
  for (const base::TenantId tenant : settlement.tenants) {
    for (const Exchange& exchange : tables.shares.at({settlement.id, tenant}).exchanges) {
      if (!add_to(all, exchange)) return std::nullopt;
    }
  }
  return implied_rate(all.front());
}

bool is_within(std::int64_t percent, std::optional<std::int64_t> expected, std::int64_t amount) {
  return expected &&
         std::abs(amount - *expected) <= in_proportion(std::abs(*expected), percent, 100);
}

class NetworkNets final : public treasury::Nets {
 public:
  explicit NetworkNets(Tables& tables) : tables_(tables) {}

  [[nodiscard]] SettlementId find(const NetLine& line) const override {
    for (auto date = line.date - paid_late; date <= line.date + paid_early;
         date += std::chrono::days(1)) {
      const SettlementsOfDay* day = tables_.days.find({date});
      if (day == nullptr) continue;
      for (const SettlementId id : day->settlements) {
        if (awaits(tables_.settlements.at(id), line.amount)) return id;
      }
    }
    return {};
  }

  base::Result<> pay(SettlementId id, const NetLine& line, tables::Step& step) override {
    const Settlement* found = tables_.settlements.find(id);
    if (found == nullptr)
      return base::fail(ErrorCode::not_found, "", "there is no such settlement");
    if (auto fits = check_line(*found, line); !fits) return fits;
    Draft draft(tables_, found->cycle, step);
    const bool is_converted = line.amount.currency != found->cycle.currency;
    const std::int64_t covered = is_converted ? covered_by(line, *found) : line.amount.minor_units;
    draft.draw(covered, line.amount);
    draft.settlement.payments.push_back({line.number, line.date, line.amount, covered});
    const auto rate = rate_paid(draft.settlement, line.amount.currency);
    if (is_converted && rate) draft.set_rate(*rate);
    return draft.save().map([](SettlementId /*saved*/) {});
  }

 private:
  /// The network's figure or our own, and in another currency at the day's rate. What is left of
  /// ours once theirs is paid is a difference, for which no line will come.
  static bool awaits(const Settlement& settlement, base::Money amount) {
    const auto rate = settlement.rate_for(amount.currency);
    if (!rate || settlement.due() == 0) return false;
    return rate->cost_of(settlement.due()) == amount.minor_units ||
           (amount == base::Money{settlement.outstanding(), settlement.cycle.currency});
  }

  static std::int64_t covered_by(const NetLine& line, const Settlement& settlement) {
    if (line.covers == 0) return settlement.due();
    return line.amount.minor_units > 0 ? line.covers : -line.covers;
  }

  /// The rate that a line implies is final, so it must be near the day's, or else the network's.
  /// An operator's word counts for more than a reference, and with `covers` for more again.
  [[nodiscard]] bool has_likely_rate(const Settlement& settlement, const NetLine& line) const {
    auto rate = settlement.rate_for(line.amount.currency);
    if (!rate) rate = billing_rate(tables_, settlement, line.amount.currency);
    if (!rate) return line.covers != 0;
    const std::int64_t percent = line.covers != 0 ? 25 : line.is_assigned ? 10 : 2;
    return is_within(percent, rate->cost_of(covered_by(line, settlement)), line.amount.minor_units);
  }

  [[nodiscard]] base::Result<> check_line(const Settlement& settlement, const NetLine& line) const {
    const std::string name = reference_of(settlement.id);
    const bool is_converted = line.amount.currency != settlement.cycle.currency;
    const bool pays_all_due = line.covers == 0 && (is_converted || !line.is_assigned);
    if (settlement.due() == 0 && pays_all_due) {
      return base::fail(ErrorCode::conflict, "", "nothing is due on " + name);
    }
    if (is_converted && pays_all_due && (settlement.due() < 0) != (line.amount.minor_units < 0)) {
      return base::fail(ErrorCode::invalid_value, "", name + " goes the other way");
    }
    if (is_converted && !has_likely_rate(settlement, line)) {
      return base::fail(
          ErrorCode::invalid_value, "",
          name + " is for another amount; say with `covers` how much of it this pays");
    }
    if (!is_converted && !line.is_assigned && !awaits(settlement, line.amount)) {
      return base::fail(ErrorCode::invalid_value, "", name + " is for another amount");
    }
    if (settlement.payments.size() == Settlement::max_payments) {
      return base::fail(ErrorCode::limit_exceeded, "",
                        fmt::format("{} has {} payments already", name, Settlement::max_payments));
    }
    return check_shares(settlement);
  }

  Tables& tables_;
};

}  // namespace

std::shared_ptr<treasury::Nets> open_nets(Tables& tables) {
  return std::make_shared<NetworkNets>(tables);
}

std::string reference_of(SettlementId id) {
  return wallets::format_friendly_id(treasury::net_letter, id.number);
}

base::Result<SettlementId> enter_advice(Tables& tables, const Cycle& cycle, std::int64_t net,
                                        std::string_view reference, tables::Step& step) {
  Draft draft(tables, cycle, step);
  draft.settlement.advice = net;
  draft.settlement.advice_reference = reference;
  draft.square();
  return draft.save();
}

base::Result<> enter_rate(Tables& tables, SettlementId id, const Rate& rate, tables::Step& step) {
  const Settlement& settlement = tables.settlements.at(id);
  if (rate.currency == settlement.cycle.currency) {
    return base::fail(ErrorCode::invalid_value, "currency", "it is the settlement's own");
  }
  if (settlement.rate_for(rate.currency).value_or(Rate{}).is_from_bank) {
    return base::fail(ErrorCode::conflict, "rate", "the bank's payment has fixed the rate");
  }
  if (const auto billed = billing_rate(tables, settlement, rate.currency);
      billed && !is_within(50, billed->paid, rate.cost_of(billed->bought).value_or(0))) {
    return base::fail(ErrorCode::invalid_value, "rate",
                      "is too far from what the records were billed at, " +
                          format_rate(*billed, settlement.cycle.currency));
  }
  if (auto few = check_shares(settlement); !few) return few;
  Draft draft(tables, settlement.cycle, step);
  draft.set_rate(rate);
  draft.square();
  return draft.save().map([](SettlementId /*saved*/) {});
}

}  // namespace clearing::settlement
