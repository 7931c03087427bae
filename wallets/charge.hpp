#pragma once

#include <boost/container/small_vector.hpp>

#include "ledger/ledger.hpp"
#include "wallets/tariff.hpp"

namespace wallets {

using Legs = boost::container::small_vector<ledger::Movement, 9>;

/// Adds the legs by which `payer` pays a charge into the tenant's fee accounts, and by which the
/// tenant comes to owe the third party's fee to `partner` or, with none, to its own account for
/// those. A charge with negative parts is a refund.
void add_charge(ledger::Tables& books, Flow flow, const Charge& charge, ledger::AccountId payer,
                ledger::AccountId partner, Legs& legs, tables::Step& step);

[[nodiscard]] constexpr Charge operator-(const Charge& a, const Charge& b) {
  return {a.tariff, a.commission - b.commission, a.stamp_tax - b.stamp_tax,
          a.third_party - b.third_party};
}

/// Whether the partner bank takes the charge from its own customer, and owes it to us.
[[nodiscard]] constexpr bool bank_collects_charge(Flow flow) {
  return flow == Flow::from_partner_bank || flow == Flow::within_partner_bank;
}

}  // namespace wallets
