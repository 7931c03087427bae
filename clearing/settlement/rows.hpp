#pragma once

#include "clearing/record.hpp"
#include "treasury/payments/nets.hpp"

// What is owed to a network for a day. An amount is positive if we pay it.
namespace clearing::settlement {

using SettlementId = treasury::NetId;

struct Sum {
  std::int64_t count = 0;  ///< Of records, reversals included.
  std::int64_t amount = 0;

  static auto fields(auto& self) { return std::tie(self.count, self.amount); }
  friend bool operator==(const Sum&, const Sum&) = default;
};

/// In the settlement currency.
struct Sums {
  /// No sum passes this, so the net never overflows.
  static constexpr std::int64_t max_sum = 100 * base::max_amount;

  Sum purchases;
  Sum cash;
  Sum refunds;
  Sum chargebacks;
  Sum second_presentments;
  Sum fees;
  Sum interchange;  ///< Negative if we earn it.

  [[nodiscard]] std::int64_t net() const;
  /// These two return false, and leave nonsense, if a sum would pass its limit.
  [[nodiscard]] bool add(const Sums& more);
  /// With the sign -1 it takes the record out again.
  [[nodiscard]] bool add(const Facts& facts, std::int64_t sign);

  static auto fields(auto& self) {
    return std::tie(self.purchases, self.cash, self.refunds, self.chargebacks,
                    self.second_presentments, self.fees, self.interchange);
  }
  friend bool operator==(const Sums&, const Sums&) = default;
};

struct Heading {
  std::string_view name;
  Sum Sums::* sum;
};
inline constexpr Heading headings[] = {{"purchases", &Sums::purchases},
                                       {"cash", &Sums::cash},
                                       {"refunds", &Sums::refunds},
                                       {"chargebacks", &Sums::chargebacks},
                                       {"second_presentments", &Sums::second_presentments},
                                       {"fees", &Sums::fees},
                                       {"interchange", &Sums::interchange}};

/// The records that were billed in one currency, which may be the settlement's own.
struct Exchange {
  base::Currency currency{};
  std::int64_t billed = 0;
  std::int64_t settled = 0;  ///< In the settlement currency.
  std::int64_t result = 0;   ///< The gain that has been booked, in the billing currency.

  static auto fields(auto& self) {
    return std::tie(self.currency, self.billed, self.settled, self.result);
  }
};

/// So many minor units of `currency` buy so many of the settlement's. Both are above zero.
struct Rate {
  base::Currency currency{};
  std::int64_t paid = 1;
  std::int64_t bought = 1;
  bool is_from_bank = false;

  /// Rounds a half away from zero. Empty past `Sums::max_sum`.
  [[nodiscard]] std::optional<std::int64_t> cost_of(std::int64_t amount) const;

  static auto fields(auto& self) {
    return std::tie(self.currency, self.paid, self.bought, self.is_from_bank);
  }
};

struct Payment {
  std::uint64_t line = 0;  ///< Of a bank statement.
  base::Date date;
  base::Money amount;
  std::int64_t covered = 0;  ///< The same in the settlement currency.

  static auto fields(auto& self) {
    return std::tie(self.line, self.date, self.amount, self.covered);
  }
};

struct Cycle {
  base::Date date;
  Network network{};
  base::Currency currency{};

  static auto fields(auto& self) { return std::tie(self.date, self.network, self.currency); }
  friend bool operator==(const Cycle&, const Cycle&) = default;
};

struct Settlement {
  static constexpr tables::Spec spec{170, "settlements"};
  /// One step pays or revalues all of them.
  static constexpr std::size_t max_shares = 250;
  static constexpr std::size_t max_payments = 100;

  SettlementId id;
  Cycle cycle;
  Sums sums;
  std::vector<base::TenantId> tenants;   ///< That have a share, in order. None is the platform.
  std::optional<std::int64_t> position;  ///< The sum of the network's position records.
  std::optional<std::int64_t> advice;    ///< An operator's entry, which overrules those.
  std::string advice_reference;
  std::vector<Rate> rates;
  std::vector<Payment> payments;
  std::int64_t paid = 0;

  /// The network's own figure for the net.
  [[nodiscard]] std::optional<std::int64_t> stated() const { return advice ? advice : position; }
  [[nodiscard]] std::int64_t difference() const {
    return stated().value_or(sums.net()) - sums.net();
  }
  [[nodiscard]] std::int64_t outstanding() const { return sums.net() - paid; }
  /// What the network still asks for.
  [[nodiscard]] std::int64_t due() const { return outstanding() + difference(); }
  /// The settlement's own currency always has one.
  [[nodiscard]] std::optional<Rate> rate_for(base::Currency currency) const;

  static auto fields(auto& self) {
    return std::tie(self.cycle, self.sums, self.tenants, self.position, self.advice,
                    self.advice_reference, self.rates, self.payments, self.paid);
  }
};

struct SettlementsOfDay {
  static constexpr tables::Spec spec{171, "settlements_by_day"};

  tables::About<base::Date> id;
  std::vector<SettlementId> settlements;

  static auto fields(auto& self) { return std::tie(self.settlements); }
};

/// One tenant's part of a settlement.
struct Share {
  static constexpr tables::Spec spec{172, "settlement_shares"};

  struct Key {
    SettlementId settlement;
    base::TenantId tenant;

    static auto fields(auto& self) { return std::tie(self.settlement, self.tenant); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  Sums sums;
  std::vector<Exchange> exchanges;
  std::int64_t paid = 0;

  [[nodiscard]] std::int64_t outstanding() const { return sums.net() - paid; }

  static auto fields(auto& self) { return std::tie(self.sums, self.exchanges, self.paid); }
};

/// Adds to a sum, unless that would pass `Sums::max_sum`.
[[nodiscard]] bool add_to(std::int64_t& sum, std::int64_t amount);
/// Adds it to the one of its currency, or to the list. False as `add_to`.
[[nodiscard]] bool add_to(std::vector<Exchange>& exchanges, const Exchange& more);
/// `amount` × `numerator` / `denominator`, of any signs, with a half rounded away from zero. Empty
/// past `Sums::max_sum`, or for a zero denominator.
[[nodiscard]] std::optional<std::int64_t> in_proportion(std::int64_t amount, std::int64_t numerator,
                                                        std::int64_t denominator);

}  // namespace clearing::settlement
