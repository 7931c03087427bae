#pragma once

#include "clearing/interchange/months.hpp"

// The enums' numbers are stored.
namespace clearing::interchange {

/// A reward is counted in minor units of the wallet's currency, or in points.
enum class RewardKind : std::uint8_t { none = 0, cashback = 1, points = 2 };
[[nodiscard]] std::string_view name_of(RewardKind kind);

/// So much for each `per`, rounded down.
struct Ratio {
  std::int64_t gives = 0;
  std::int64_t per = 0;

  /// At most base::max_amount.
  [[nodiscard]] std::int64_t of(std::int64_t quantity) const;

  static auto fields(auto& self) { return std::tie(self.gives, self.per); }
};

struct RewardRule {
  base::Currency currency{};
  RewardKind kind{};
  Ratio rate;  ///< Of the spend, in minor units.
  std::vector<issuing::CategoryRange> excluded;
  std::int64_t transaction_cap = 0;  ///< This and the next are zero for none.
  std::int64_t monthly_cap = 0;
  Ratio point_value;  ///< In minor units. Zero if points are not redeemed for money.

  static auto fields(auto& self) {
    return std::tie(self.currency, self.kind, self.rate, self.excluded, self.transaction_cap,
                    self.monthly_cap, self.point_value);
  }
};

/// What this folder knows of a program.
struct ProgramProfile {
  static constexpr tables::Spec spec{182, "interchange_programs"};
  static constexpr std::size_t max_rules = 20;

  issuing::ProgramId id;
  Product product;
  base::Country home_country{};
  std::vector<RewardRule> rewards;  ///< At most one for each currency.

  /// Null if there is none.
  [[nodiscard]] const RewardRule* rule_for(base::Currency currency) const;

  static auto fields(auto& self) { return std::tie(self.product, self.home_country, self.rewards); }
};

/// Not the card's, so that a new card neither loses points nor lifts a cap.
struct EarnerKey {
  wallets::WalletId wallet;
  issuing::ProgramId program;
  RewardKind kind{};

  static auto fields(auto& self) { return std::tie(self.wallet, self.program, self.kind); }
  friend bool operator==(const EarnerKey&, const EarnerKey&) = default;
};

struct PointsEntryTag {
  static constexpr std::string_view prefix = "pts";
};
using PointsEntryId = base::Id<PointsEntryTag>;

struct Earner {
  static constexpr tables::Spec spec{187, "reward_earners"};
  EarnerKey id;
  std::int64_t earned = 0;  ///< Ever, less what was taken back. It is never negative.
  Month month{};            ///< Of the next two.
  std::int64_t in_month = 0;
  std::int64_t forgone = 0;  ///< What the monthly cap has kept back.
  std::int64_t redeemed = 0;
  std::int64_t adjusted = 0;
  PointsEntryId last_entry;
  std::int64_t over_cap = 0;  ///< What the cap on each transaction has ever kept back.

  /// Negative if points were taken back after they had been redeemed.
  [[nodiscard]] std::int64_t balance() const { return earned - redeemed + adjusted; }

  static auto fields(auto& self) {
    return std::tie(self.earned, self.month, self.in_month, self.forgone, self.redeemed,
                    self.adjusted, self.last_entry, self.over_cap);
  }
};

/// What stands of a record's reward. A refund's is negative.
struct Reward {
  static constexpr tables::Spec spec{188, "rewards", tables::Residency::cached};
  RecordId id;
  EarnerKey earner;
  Month month{};
  std::int64_t billed = 0;  ///< The part of the record's amount that has not been undone.
  std::int64_t amount = 0;
  std::int64_t forgone = 0;
  std::int64_t over_cap = 0;

  static auto fields(auto& self) {
    return std::tie(self.earner, self.month, self.billed, self.amount, self.forgone, self.over_cap);
  }
};

/// A redemption or an adjustment.
struct PointsEntry {
  static constexpr tables::Spec spec{189, "points_entries", tables::Residency::log};
  PointsEntryId id;
  base::Instant at;
  EarnerKey earner;
  PointsEntryId previous;
  bool is_redemption = false;
  std::int64_t points = 0;   ///< Positive adds to the balance.
  std::int64_t balance = 0;  ///< After it.
  base::Money paid;          ///< To the wallet.
  wallets::TransferId transfer;
  std::string reason;

  static auto fields(auto& self) {
    return std::tie(self.at, self.earner, self.previous, self.is_redemption, self.points,
                    self.balance, self.paid, self.transfer, self.reason);
  }
};

}  // namespace clearing::interchange
