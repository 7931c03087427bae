#include "base/names.hpp"

#include "ledger/rows.hpp"

namespace ledger {

std::string_view name_of(Role role) {
  return base::name_among({"unknown",
                           "wallet",
                           "migration",
                           "card_settlement",
                           "card_suspense",
                           "source",
                           "destination",
                           "receivable",
                           "root",
                           "pool",
                           "bank_suspense",
                           "cleared_funds",
                           "payments_in_transit",
                           "card_float",
                           "commission",
                           "stamp_tax",
                           "bank_commission",
                           "bank_stamp_tax",
                           "fiduciary",
                           "bank_fees_receivable",
                           "third_party_costs",
                           "third_party_payable",
                           "bank_charges",
                           "bank_interest",
                           "write_offs",
                           "adjustments",
                           "tenant_payable",
                           "platform_revenue",
                           "network_payable",
                           "exchange_position",
                           "exchange_result",
                           "interchange",
                           "network_fees",
                           "dispute_suspense",
                           "disputes",
                           "dispute_losses",
                           "rewards",
                           "sponsor_payable",
                           "vaults",
                           "escrow",
                           "owed_on_chain",
                           "offramp",
                           "refund_fund",
                           "gas_costs",
                           "gas_funds",
                           "takings",
                           "institutions",
                           "other_pools"},
                          role);
}

std::string_view name_of(Purpose purpose) {
  return base::name_among(
      {"unknown", "opening_balance", "card_payment", "card_credit", "card_reversal",
       "card_adjustment", "transfer", "transfer_reversal", "settlement", "chain", "acquiring"},
      purpose);
}

std::string_view name_of(AccountState state) {
  return base::name_among({"open", "blocked", "closed"}, state);
}

}  // namespace ledger
