#pragma once

#include "treasury/partner/rows.hpp"

// From a wallet to an account at the bank. The money is held until the bank has approved, has
// declined, or has acknowledged a reversal. Each function may be called again, or late, and then
// changes nothing.
namespace treasury::partner {

inline constexpr std::size_t max_account_characters = 28;

/// As it goes in a message: letters in upper case and digits. It takes spaces, dots and dashes too.
[[nodiscard]] std::optional<std::string> parse_account(std::string_view text);
[[nodiscard]] hsm::Sealed seal_account(const hsm::Keyring& keys, std::string_view account);
[[nodiscard]] base::Result<std::string> account_of(const hsm::Keyring& keys, const Leg& leg);

struct NewLeg {
  wallets::WalletId from;
  std::int64_t amount = 0;
  wallets::ChannelId channel;  ///< The caller has found it by `usable_channel`.
  hsm::Sealed account;
  std::string description;
};

/// Holds the amount and its charge. If it fails, the caller must undo the step.
[[nodiscard]] base::Result<wallets::TransferId> start_leg(Tables& tables, const NewLeg& asked,
                                                          tables::Step& step);

/// Gives a waiting leg its trace number. Send the request only once that is durable.
void mark_sent(Tables& tables, wallets::TransferId id, tables::Step& step);
/// It must be alone in its step, which it may undo.
void approve_leg(Tables& tables, wallets::TransferId id, tables::Step& step);
void decline_leg(Tables& tables, wallets::TransferId id, std::string_view code, tables::Step& step);
/// Fails a leg that is still waiting, and makes one that was sent owe a reversal.
void give_up_leg(Tables& tables, wallets::TransferId id, tables::Step& step);
/// The bank has acknowledged the reversal.
void mark_reversed(Tables& tables, wallets::TransferId id, tables::Step& step);

}  // namespace treasury::partner
