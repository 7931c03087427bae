#pragma once

#include <vector>

#include "base/result.hpp"
#include "wallets/rows.hpp"

namespace wallets {

enum class WalletKind : std::uint8_t { digital = 0, card = 1, system = 2 };
[[nodiscard]] std::string_view name_of(WalletKind kind);

/// For customers of this level and up to the next that is listed. Zero is no limit.
struct Limits {
  VerificationLevel level = 0;
  /// Over all the customer's wallets that have a type, as are `daily` and `yearly`.
  std::int64_t balance = 0;
  std::int64_t per_transaction = 0;
  std::int64_t daily = 0;       ///< Transfers and withdrawals.
  std::int64_t yearly = 0;      ///< Transfers.
  std::int64_t high_value = 0;  ///< From this amount on, a payment needs its holder's approval.

  static auto fields(auto& self) {
    return std::tie(self.level, self.balance, self.per_transaction, self.daily, self.yearly,
                    self.high_value);
  }
};

struct WalletType {
  static constexpr tables::Spec spec{58, "wallet_types"};
  WalletTypeId id;
  base::TenantId tenant;
  std::string name;
  WalletKind kind{};
  base::Currency currency{};
  std::vector<Limits> limits;  ///< Lowest level first.
  base::Instant created;

  /// A level below all that are listed has the lowest's. Null if there are none.
  [[nodiscard]] const Limits* limits_at(VerificationLevel level) const;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.name, self.kind, self.currency, self.limits, self.created);
  }
};

struct Tables;

/// Adds it if it has no id. An error names the field as the API does.
[[nodiscard]] base::Result<WalletTypeId> put_wallet_type(Tables& tables, WalletType type,
                                                         tables::Step& step);

}  // namespace wallets
