#include "clearing/settlement/payment.hpp"

#include "base/text.hpp"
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
    const std::int64_t covered = is_converted ? found->due() : line.amount.minor_units;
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

  /// Within a tenth of what the day's rate, or else the network's, makes of the amount due.
  [[nodiscard]] bool is_near(const Settlement& settlement, base::Money amount) const {
    std::vector<Exchange> all{{amount.currency}};
    for (const base::TenantId tenant : settlement.tenants) {
      for (const Exchange& exchange : tables_.shares.at({settlement.id, tenant}).exchanges) {
        if (!add_to(all, exchange)) return false;
      }
    }
    auto rate = settlement.rate_for(amount.currency);
    if (!rate) rate = implied_rate(all.front());
    const auto cost = rate ? rate->cost_of(settlement.due()) : std::nullopt;
    return cost && std::abs(amount.minor_units - *cost) <= std::abs(*cost) / 10;
  }

  [[nodiscard]] base::Result<> check_line(const Settlement& settlement, const NetLine& line) const {
    const std::string name = reference_of(settlement.id);
    const bool is_converted = line.amount.currency != settlement.cycle.currency;
    if (settlement.due() == 0 && (is_converted || !line.is_assigned)) {
      return base::fail(ErrorCode::conflict, "", "nothing is due on " + name);
    }
    if (is_converted && (settlement.due() < 0) != (line.amount.minor_units < 0)) {
      return base::fail(ErrorCode::invalid_value, "", name + " goes the other way");
    }
    if (!line.is_assigned && !awaits(settlement, line.amount) &&
        !(is_converted && is_near(settlement, line.amount))) {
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

std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

/// Multiplies the rate by that power of ten. False on overflow.
bool shift_rate(Rate& rate, int places) {
  std::int64_t& side = places > 0 ? rate.paid : rate.bought;
  return !__builtin_mul_overflow(side, power_of_ten(std::abs(places)), &side);
}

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
  if (auto few = check_shares(settlement); !few) return few;
  Draft draft(tables, settlement.cycle, step);
  draft.set_rate(rate);
  return draft.save().map([](SettlementId /*saved*/) {});
}

std::optional<Rate> parse_rate(std::string_view text, base::Currency billed,
                               base::Currency settled) {
  constexpr std::size_t most_digits = 9;
  const std::string_view whole = text.substr(0, text.find_first_of(".,"));
  const std::string_view decimals = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || whole.size() > most_digits || decimals.size() > most_digits) return {};
  const auto digits = base::parse_digits(std::string(whole).append(decimals));
  if (!digits || *digits == 0) return {};
  Rate rate{billed, static_cast<std::int64_t>(*digits)};
  const int places = exponent(billed) - exponent(settled) - static_cast<int>(decimals.size());
  return shift_rate(rate, places) ? std::optional(rate) : std::nullopt;
}

std::string format_rate(const Rate& rate, base::Currency settled) {
  constexpr int decimals = 8;
  const auto scaled =
      rate.cost_of(power_of_ten(decimals + exponent(settled) - exponent(rate.currency)));
  if (!scaled) return {};
  const std::int64_t one = power_of_ten(decimals);
  std::string text = fmt::format("{}.{:0{}}", *scaled / one, *scaled % one, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::optional<Rate> implied_rate(const Exchange& exchange) {
  const auto [currency, billed, settled, result] = exchange;
  if (billed == 0 || settled == 0 || (billed < 0) != (settled < 0)) return std::nullopt;
  return Rate{currency, std::abs(billed), std::abs(settled)};
}

}  // namespace clearing::settlement
