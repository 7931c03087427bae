#pragma once

#include "base/result.hpp"
#include "wallets/flow.hpp"
#include "wallets/rows.hpp"

// The limits of a wallet's type, by its customer's verification level. A wallet with no type has
// none. Each error is `limit_exceeded`, and says which limit.
namespace wallets {

/// What a customer, or a wallet with none, has sent in the tenant's day and year.
struct Usage {
  static constexpr tables::Spec spec{63, "limit_usage", tables::Residency::cached};

  struct Key {
    CustomerId customer;
    WalletId wallet;  ///< Only if it has no customer.
    base::Currency currency{};

    static auto fields(auto& self) { return std::tie(self.customer, self.wallet, self.currency); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  base::Date day;
  std::int64_t in_day = 0;
  std::int64_t in_year = 0;

  static auto fields(auto& self) { return std::tie(self.day, self.in_day, self.in_year); }
};

struct Tables;

/// The row to put if that amount leaves the wallet; empty if it has no limits.
[[nodiscard]] base::Result<std::optional<Usage>> usage_after(Tables& tables, const Wallet& wallet,
                                                             Flow flow, base::Money amount,
                                                             tables::Step& step);
/// For an amount that was counted at that time.
void restore_limits(Tables& tables, const Wallet& wallet, Flow flow, base::Money amount,
                    base::Instant counted, tables::Step& step);

/// Whether the wallet may gain so much.
[[nodiscard]] base::Result<> check_room(Tables& tables, const Wallet& wallet, std::int64_t amount,
                                        tables::Step& step);

/// Whether so much may leave it only with its holder's approval.
[[nodiscard]] bool is_high_value(Tables& tables, const Wallet& wallet, std::int64_t amount,
                                 tables::Step& step);

/// Whether its balance, or what it has sent today or this year, is four fifths of the limit.
[[nodiscard]] bool is_near_a_limit(Tables& tables, const Wallet& wallet, tables::Step& step);

/// The day in the tenant's time zone. The first use of a zone defers the step, as a miss does.
[[nodiscard]] base::Date tenant_date(Tables& tables, base::TenantId tenant, base::Instant instant);

}  // namespace wallets
