#pragma once

#include "treasury/flows/tables.hpp"

// Money that leaves a customer's wallet for a channel's destination. If a call fails, the caller
// must undo the step. An error names the field as the API does.
namespace treasury {

struct WithdrawalOrder {
  wallets::Flow flow{};
  wallets::WalletId wallet;    ///< The caller has found that it is a customer's.
  wallets::ChannelId channel;  ///< None for the tenant's only one.
  std::int64_t amount = 0;
  std::string description;
  bool is_approved = false;  ///< See wallets::Order.
};

/// Debits the wallet at once, and orders the payment.
[[nodiscard]] base::Result<WithdrawalId> pay_out(FlowTables& tables, const WithdrawalOrder& order,
                                                 const hsm::Sealed& creditor, tables::Step& step);

/// Holds the money for `details`, which has all but its id, tenant and transfer.
[[nodiscard]] base::Result<WithdrawalId> hold_withdrawal(FlowTables& tables,
                                                         const WithdrawalOrder& order,
                                                         Withdrawal details, tables::Step& step);

/// Whom a purchase is for, such as a phone number.
[[nodiscard]] hsm::Sealed seal_recipient(const hsm::Keyring& keys, std::string_view recipient);
[[nodiscard]] base::Result<std::string> recipient_of(const hsm::Keyring& keys,
                                                     const Withdrawal& withdrawal);

struct ProviderReport {
  bool is_delivered = false;
  std::string reference;
  std::string cause;  ///< If it is not.
};
/// Posts a pending purchase, or releases it.
[[nodiscard]] base::Result<> conclude_purchase(FlowTables& tables, WithdrawalId id,
                                               const ProviderReport& report, tables::Step& step);

}  // namespace treasury
