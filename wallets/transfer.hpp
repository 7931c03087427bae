#pragma once

#include "ledger/ledger.hpp"
#include "ledger/verify.hpp"
#include "wallets/tariff.hpp"

// Every movement of money but a card's is a transfer between two of a tenant's accounts. This is
// the one place that prices it, holds it against limits, and posts it. An error names the field as
// the API does.
namespace wallets {

struct TransferTag {
  static constexpr std::string_view prefix = "trf";
};
using TransferId = base::Id<TransferTag>;

enum class TransferStatus : std::uint8_t {
  none = 0,
  pending = 1,  ///< Its amount and charge are held.
  completed = 2,
  failed = 3,  ///< It was pending, and nothing was posted.
  reversed = 4,
};
[[nodiscard]] std::string_view name_of(TransferStatus status);

inline constexpr std::size_t max_description_bytes = 140;

struct Order {
  Flow flow{};
  ledger::AccountId from;
  ledger::AccountId to;  ///< It may equal `from` only if neither is a customer's wallet.
  std::int64_t amount = 0;
  /// The caller has found it by `usable_channel`. A top-up also draws on its source, and its `from`
  /// is where the real money is: the pool, suspense, cleared funds or a receivable.
  ChannelId channel;
  std::string description;
  /// For the back office and for what cannot be refused: an overdraft is allowed.
  bool is_forced = false;
  bool is_approved = false;  ///< By its payer's face or finger, which a high value needs.

  static auto fields(auto& self) {
    return std::tie(self.flow, self.from, self.to, self.amount, self.channel, self.description,
                    self.is_forced, self.is_approved);
  }
};

struct Transfer {
  static constexpr tables::Spec spec{64, "transfers", tables::Residency::cached};
  TransferId id;
  base::TenantId tenant;
  Order order;
  base::Currency currency{};
  Charge charge;
  ledger::AccountId payer;    ///< Of the charge.
  ledger::AccountId partner;  ///< Which is owed the third party's fee.
  ledger::AccountId source;   ///< Of a top-up.
  TransferStatus status{};
  bool uses_limits = false;
  bool charge_refunded = false;
  std::string cause;  ///< Why it failed or was reversed.
  ledger::PostingId posting;
  ledger::PostingId reversal;
  base::Instant created;
  base::Instant updated;
  std::vector<CustomerId> merchants;  ///< That pay or are paid.

  /// What leaves `from`.
  [[nodiscard]] std::int64_t debit() const {
    return order.amount + (payer == order.from ? charge.total() : 0);
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.order, self.currency, self.charge, self.payer, self.status,
                    self.posting, self.created, self.updated, self.uses_limits, self.partner,
                    self.source, self.charge_refunded, self.cause, self.reversal, self.merchants);
  }
};

struct TransferEventTag;

/// A transfer has reached a status.
struct TransferEvent {
  static constexpr tables::Spec spec{65, "transfer_events", tables::Residency::log};
  base::Id<TransferEventTag> id;
  base::Instant at;
  base::TenantId tenant;
  TransferId transfer;
  TransferStatus status{};

  static auto fields(auto& self) {
    return std::tie(self.at, self.tenant, self.transfer, self.status);
  }
};

struct MerchantTransferEvent : tables::Membership<CustomerId, base::Id<TransferEventTag>> {
  static constexpr tables::Spec spec{69, "merchant_transfer_events", tables::Residency::cached};
};

struct Tables;

/// Whether `make_transfer` would succeed now, and why not. It changes nothing, so a step that goes
/// through many orders can set one aside and carry on.
[[nodiscard]] base::Result<> check_transfer(Tables& tables, const Order& order, tables::Step& step);

/// Posts it at once. It changes nothing if it fails.
[[nodiscard]] base::Result<TransferId> make_transfer(Tables& tables, const Order& order,
                                                     tables::Step& step);
/// Holds it, at today's price. It changes nothing if it fails.
[[nodiscard]] base::Result<TransferId> hold_transfer(Tables& tables, const Order& order,
                                                     tables::Step& step);

/// Each is a `conflict` for a transfer of another status than it needs. Completing checks no limit
/// or block again, since the other side has acted.
[[nodiscard]] base::Result<> complete_transfer(Tables& tables, TransferId id, tables::Step& step);
[[nodiscard]] base::Result<> fail_transfer(Tables& tables, TransferId id, std::string_view cause,
                                           tables::Step& step);

struct Reversal {
  std::string cause;
  bool refunds_charge = true;
  /// Takes the place of `to` or `from`, if the money has moved on from there since. So a payout
  /// that the bank returns comes back from the pool, and a recalled deposit goes back to it.
  ledger::AccountId instead_of_to;
  ledger::AccountId instead_of_from;
};
/// Takes back a completed transfer, even into overdraft.
[[nodiscard]] base::Result<> reverse_transfer(Tables& tables, TransferId id,
                                              const Reversal& reversal, tables::Step& step);

/// Checks each transfer against its postings, and adds the pending ones to `holds`.
void verify_transfers(const tables::Reader& stored, ledger::ClaimedHolds& holds,
                      tables::Findings& findings);

}  // namespace wallets
