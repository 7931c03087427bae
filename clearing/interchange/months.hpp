#pragma once

#include "clearing/interchange/rates.hpp"
#include "treasury/billing/rows.hpp"

// A tenant's month in one currency: its sums, the terms of its share, and how it was shared.
namespace clearing::interchange {

using treasury::billing::Month;

[[nodiscard]] constexpr Month month_after(Month month) {
  return static_cast<Month>(static_cast<std::uint32_t>(month) + 1);
}

struct MonthKey {
  Month month{};
  base::TenantId tenant;  ///< None for the records of unknown cards.
  base::Currency currency{};

  [[nodiscard]] treasury::PoolKey book() const { return {tenant, currency}; }

  static auto fields(auto& self) { return std::tie(self.month, self.tenant, self.currency); }
  friend bool operator==(const MonthKey&, const MonthKey&) = default;
};

/// Each is net of its reversals. Interchange is what the network paid, so positive is earned.
struct Sums {
  std::int64_t volume = 0;  ///< Purchases less refunds.
  std::int64_t on_purchases = 0;
  std::int64_t on_cash = 0;
  std::int64_t on_refunds = 0;
  std::int64_t on_others = 0;     ///< Chargebacks, second presentments and fee records.
  std::int64_t network_fees = 0;  ///< This and those below are costs, if positive.
  std::int64_t cashback = 0;
  std::int64_t redeemed_points = 0;

  [[nodiscard]] std::int64_t net() const { return on_purchases + on_cash + on_refunds + on_others; }
  [[nodiscard]] std::int64_t rewards() const { return cashback + redeemed_points; }

  static auto fields(auto& self) {
    return std::tie(self.volume, self.on_purchases, self.on_cash, self.on_refunds, self.on_others,
                    self.network_fees, self.cashback, self.redeemed_points);
  }
};

/// `sponsor + issuer + tenant - loss_carried` is the month's net less `loss_brought`.
struct Split {
  std::int64_t loss_brought = 0;
  std::int64_t loss_carried = 0;
  std::int64_t sponsor = 0;
  std::int64_t issuer = 0;
  std::int64_t tenant = 0;
  std::int64_t issuer_bps = 0;

  static auto fields(auto& self) {
    return std::tie(self.loss_brought, self.loss_carried, self.sponsor, self.issuer, self.tenant,
                    self.issuer_bps);
  }
};

/// It no longer changes once it is shared.
struct Statement {
  static constexpr tables::Spec spec{183, "interchange_statements"};
  static constexpr std::size_t max_designators = 2'000;

  MonthKey id;
  Sums sums;
  std::uint32_t designators = 0;  ///< How many DesignatorSums it has.
  std::optional<Split> split;
  treasury::PaymentId sponsor_payment;
  base::Instant shared;

  static auto fields(auto& self) {
    return std::tie(self.sums, self.designators, self.split, self.sponsor_payment, self.shared);
  }
};

/// Presentments' interchange, paid against expected.
struct Comparison {
  std::int64_t records = 0;
  std::int64_t amount = 0;  ///< Settled, and negative for a credit.
  std::int64_t paid = 0;
  std::int64_t expected = 0;
  std::int64_t differing = 0;  ///< How many of the records.

  static auto fields(auto& self) {
    return std::tie(self.records, self.amount, self.paid, self.expected, self.differing);
  }
};

struct DesignatorSums {
  static constexpr tables::Spec spec{184, "interchange_designators"};

  struct Key {
    MonthKey month;
    Designator given;     ///< By the network.
    Designator expected;  ///< Empty if no rate fitted.

    static auto fields(auto& self) { return std::tie(self.month, self.given, self.expected); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  Comparison sums;

  static auto fields(auto& self) { return std::tie(self.sums); }
};

/// A record that was not paid what was expected.
struct Difference {
  static constexpr tables::Spec spec{185, "interchange_differences", tables::Residency::cached};

  struct Key {
    MonthKey month;
    RecordId record;

    static auto fields(auto& self) { return std::tie(self.month, self.record); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  bool is_withdrawn = false;  ///< It is an earlier month's, which an operator moved in this one.

  static auto fields(auto& self) { return std::tie(self.is_withdrawn); }
};

struct Terms {
  static constexpr std::int64_t least_issuer_bps = 2'000;
  static constexpr std::int64_t most_issuer_bps = 5'000;
  static constexpr std::size_t max_tiers = 20;

  struct Tier {
    std::int64_t from_volume = 0;
    std::int64_t issuer_bps = 0;

    static auto fields(auto& self) { return std::tie(self.from_volume, self.issuer_bps); }
  };

  struct Sponsor {
    std::string name;
    std::int64_t bps = 0;
    std::int64_t fixed = 0;
    wallets::BankAccount account;  ///< May be empty.

    static auto fields(auto& self) {
      return std::tie(self.name, self.bps, self.fixed, self.account);
    }
  };

  Month from{};             ///< None for every month.
  std::vector<Tier> tiers;  ///< By rising volume, from zero.
  std::optional<Sponsor> sponsor;

  static auto fields(auto& self) { return std::tie(self.from, self.tiers, self.sponsor); }
};

struct Agreement {
  static constexpr tables::Spec spec{186, "interchange_agreements"};
  static constexpr std::size_t max_terms = 120;

  treasury::PoolKey id;
  std::vector<Terms> terms;  ///< Oldest first.
  Month last_shared{};
  std::int64_t loss = 0;  ///< What that month carried forward.

  /// Null if there are none.
  [[nodiscard]] const Terms* terms_for(Month month) const;

  static auto fields(auto& self) { return std::tie(self.terms, self.last_shared, self.loss); }
};

}  // namespace clearing::interchange
