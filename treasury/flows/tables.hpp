#pragma once

#include "treasury/payments/payments.hpp"

namespace treasury {

struct FundingBatchTag {
  static constexpr std::string_view prefix = "fbat";
};
using FundingBatchId = base::Id<FundingBatchTag>;

struct ShareTag;
using ShareId = base::Id<ShareTag>;

enum class TopUpStatus : std::uint8_t {
  none = 0,
  uncleared = 1,
  advanced = 2,  ///< Uncleared, but credited against a receivable.
  waiting = 3,   ///< Cleared, but it could not be credited.
  credited = 4,
  returned = 5,
  cancelled = 6,
};
[[nodiscard]] std::string_view name_of(TopUpStatus status);

/// Money that a retailer or an acquirer has taken for a wallet.
struct TopUp {
  static constexpr tables::Spec spec{136, "top_ups", tables::Residency::cached};
  TopUpId id;
  base::TenantId tenant;
  wallets::ChannelId channel;
  wallets::WalletId wallet;
  base::Money amount;
  std::string reference;  ///< The acquirer's.
  FundingBatchId batch;
  TopUpStatus status{};
  std::string cause;  ///< Why it is not in the wallet.
  wallets::TransferId transfer;
  PaymentId payment;  ///< That gives it back.
  base::Instant created;
  base::Instant updated;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.channel, self.wallet, self.amount, self.reference, self.batch,
                    self.status, self.cause, self.transfer, self.payment, self.created,
                    self.updated);
  }
};

enum class FundingStatus : std::uint8_t { none = 0, recorded = 1, allocated = 2, cancelled = 3 };
[[nodiscard]] std::string_view name_of(FundingStatus status);

/// A retailer's takings or an acquirer's settlement.
struct FundingBatch {
  static constexpr tables::Spec spec{137, "funding_batches", tables::Residency::cached};
  FundingBatchId id;
  base::TenantId tenant;  ///< This and the next only under a tenant's own licence.
  wallets::ChannelId channel;
  wallets::Flow flow{};
  std::string reference;
  base::Money total;
  FundingStatus status{};
  std::vector<ShareId> shares;
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.channel, self.flow, self.reference, self.total, self.status,
                    self.shares, self.created);
  }
};

/// The part of a batch that goes to one channel, and so to one tenant's pool. Its lines are gone
/// through twice, a page in each step: opened once it is allocated, and cleared once it is paid.
struct Share {
  static constexpr tables::Spec spec{138, "funding_shares", tables::Residency::cached};
  ShareId id;
  base::TenantId tenant;
  FundingBatchId batch;
  wallets::ChannelId channel;
  base::Money amount;
  CreditId credit;
  std::uint32_t lines = 0;
  std::uint32_t opened = 0;
  std::uint32_t cleared = 0;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.batch, self.channel, self.amount, self.credit, self.lines,
                    self.opened, self.cleared);
  }
};

struct SharePage {
  static constexpr tables::Spec spec{139, "funding_share_pages", tables::Residency::cached};
  static constexpr std::uint32_t max_lines = 32;

  struct Key {
    ShareId share;
    std::uint32_t first_line = 0;

    static auto fields(auto& self) { return std::tie(self.share, self.first_line); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  /// A retailer's line has a wallet and an amount until it is opened. Any other has a top-up.
  struct Line {
    TopUpId top_up;
    wallets::WalletId wallet;
    std::int64_t amount = 0;

    static auto fields(auto& self) { return std::tie(self.top_up, self.wallet, self.amount); }
  };

  Key id;
  std::vector<Line> lines;

  static auto fields(auto& self) { return std::tie(self.lines); }
};

/// A name that was chosen outside, and may be used only once.
struct UsedReference {
  static constexpr tables::Spec spec{140, "used_references", tables::Residency::cached};

  enum class Kind : std::uint8_t { none = 0, top_up = 1, batch = 2, token_request = 3 };

  struct Key {
    Kind kind{};
    wallets::Flow flow{};
    wallets::ChannelId channel;  ///< None for what is the platform's.
    wallets::Reference reference;

    static auto fields(auto& self) {
      return std::tie(self.kind, self.flow, self.channel, self.reference);
    }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::uint64_t row = 0;

  static auto fields(auto& self) { return std::tie(self.row); }
};

struct WithdrawalTag {
  static constexpr std::string_view prefix = "wdr";
};
using WithdrawalId = base::Id<WithdrawalTag>;

/// A payout, a token for cash or a purchase. Its amount, charge and status are its transfer's.
struct Withdrawal {
  static constexpr tables::Spec spec{141, "withdrawals", tables::Residency::cached};
  WithdrawalId id;
  base::TenantId tenant;
  wallets::TransferId transfer;
  PaymentId payment;   ///< Of a payout.
  hsm::Digest code{};  ///< The keyed hash of a token's.
  base::Instant expires;
  std::string product;  ///< This and the next: of a purchase.
  hsm::Sealed recipient;
  std::string partner_reference;
  std::string terminal;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.transfer, self.payment, self.code, self.expires, self.product,
                    self.recipient, self.partner_reference, self.terminal);
  }
};

/// A token that has not been redeemed, cancelled or expired.
struct LiveToken {
  static constexpr tables::Spec spec{142, "live_cash_tokens", tables::Residency::cached};
  hsm::Digest id{};
  WithdrawalId withdrawal;

  static auto fields(auto& self) { return std::tie(self.withdrawal); }
};

struct WrongGuesses {
  static constexpr tables::Spec spec{143, "wrong_guesses", tables::Residency::cached};

  struct Key {
    wallets::ChannelId channel;
    wallets::Reference terminal;  ///< Empty for all of them together.

    static auto fields(auto& self) { return std::tie(self.channel, self.terminal); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  base::Instant first;
  std::uint32_t count = 0;

  static auto fields(auto& self) { return std::tie(self.first, self.count); }
};

struct FlowTables {
  FlowTables(tables::Catalog& catalog, PaymentTables& pool);
  ~FlowTables();

  PaymentTables& payments;
  wallets::Tables& wallets;
  tables::Table<Listing>& lists;
  tables::Table<TopUp> top_ups;
  tables::Table<FundingBatch> batches;
  tables::Table<Share> shares;
  tables::Table<SharePage> pages;
  tables::Table<UsedReference> references;
  tables::Table<Withdrawal> withdrawals;
  tables::Table<LiveToken> live_tokens;
  tables::Table<WrongGuesses> guesses;
};

/// Checks top-ups, batches and withdrawals against their transfers and queues.
void verify_flows(const tables::Reader& stored, tables::Findings& findings);

}  // namespace treasury
