#pragma once

#include "chain/funding/chain_rows.hpp"
#include "treasury/payments/payments.hpp"

namespace chain {

struct Tables;

/// What has reached the offramp for a tenant's wallets of one currency, and is not yet sold.
struct AtOfframp {
  static constexpr tables::Spec spec{237, "offramp_balances"};

  struct Key {
    ChainId chain;
    base::TenantId tenant;
    base::Currency currency{};

    static auto fields(auto& self) { return std::tie(self.chain, self.tenant, self.currency); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::int64_t tokens = 0;
  std::int64_t fiat = 0;  ///< What the wallets were credited for them.

  static auto fields(auto& self) { return std::tie(self.tokens, self.fiat); }
};

struct OfframpPaymentTag {
  static constexpr std::string_view prefix = "ofp";
};
using OfframpPaymentId = base::Id<OfframpPaymentTag>;

/// The offramp's word that it has sold tokens, and pays for them.
struct OfframpPayment {
  static constexpr tables::Spec spec{238, "offramp_payments", tables::Residency::log};
  OfframpPaymentId id;
  ChainId chain;
  base::TenantId tenant;
  std::int64_t tokens = 0;
  base::Money amount;
  std::int64_t gain = 0;      ///< Over what the wallets were credited.
  treasury::CreditId credit;  ///< It waits for the bank's statement.
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.chain, self.tenant, self.tokens, self.amount, self.gain, self.credit,
                    self.created);
  }
};

/// If it fails, the caller must undo the step. An error names the field as the API does.
[[nodiscard]] base::Result<OfframpPaymentId> enter_offramp_payment(Tables& tables,
                                                                   const AtOfframp::Key& from,
                                                                   std::int64_t tokens,
                                                                   std::int64_t amount,
                                                                   tables::Step& step);

}  // namespace chain
