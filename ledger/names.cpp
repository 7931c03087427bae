#include <span>

#include "ledger/rows.hpp"

namespace ledger {
namespace {

template <class Enum>
std::string_view name_among(std::span<const std::string_view> names, Enum value) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names[number] : "unknown";
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::string_view names[] = {"unknown",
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
                                        "other_pools"};
  return name_among(names, role);
}

std::string_view name_of(Purpose purpose) {
  constexpr std::string_view names[] = {"unknown",     "opening_balance",   "card_payment",
                                        "card_credit", "card_reversal",     "card_adjustment",
                                        "transfer",    "transfer_reversal", "settlement",
                                        "chain",       "acquiring"};
  return name_among(names, purpose);
}

std::string_view name_of(AccountState state) {
  constexpr std::string_view names[] = {"open", "blocked", "closed"};
  return name_among(names, state);
}

}  // namespace ledger
