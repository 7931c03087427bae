#pragma once

#include "treasury/partner/rows.hpp"

// Transfers that the bank's customers begin: to one of our wallets, or to another of its accounts.
namespace treasury::partner {

/// A key has no year in it, so after this long it names a new transfer.
inline constexpr std::chrono::days repeat_window{300};
/// The most that a reply has room for.
inline constexpr std::int64_t max_bank_charge = 99'999'999;

struct BankMessage {
  enum class Kind : std::uint8_t { request, advice, reversal };

  Kind kind{};
  RepeatKey key;  ///< Its original's, if it names one.
  wallets::Slug tenant;
  base::Money amount;
  bool is_for_wallet = false;
  wallets::WalletId wallet;  ///< None if its check digit is wrong.
  hsm::Fingerprint content;  ///< Of its accounts and its amount.
};

struct Answer {
  Verdict verdict{};
  std::int64_t charge = 0;  ///< What the bank is to collect from its customer.
  bool is_repeat = false;
};

/// Posts a transfer at most once, in whatever order its messages come. An advice that its wallet
/// cannot take is credited to `adjustments`. It must be alone in its step, which it may undo.
[[nodiscard]] Answer receive(Tables& tables, const BankMessage& message, tables::Step& step);

}  // namespace treasury::partner
