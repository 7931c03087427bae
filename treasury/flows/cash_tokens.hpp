#pragma once

#include "treasury/flows/withdrawals.hpp"

// Cash from an ATM or a till, against a code that works once. If a call fails, the caller must undo
// the step.
namespace treasury {

inline constexpr std::size_t cash_code_digits = 12;
inline constexpr std::chrono::minutes usual_token_life{24 * 60};
inline constexpr std::chrono::minutes guess_window{10};
inline constexpr std::uint32_t max_terminal_guesses = 10;
inline constexpr std::uint32_t max_channel_guesses = 1'000;

/// From the operating system's generator.
[[nodiscard]] std::string random_cash_code();
/// It ignores spaces, dots and dashes.
[[nodiscard]] hsm::Digest hash_cash_code(const hsm::Keyring& keys, std::string_view code);

struct IssuedToken {
  WithdrawalId id;
  bool is_new = false;  ///< If not, it has the code of the first request.
};

/// Holds the amount and its charge. `request` names the request, so that its repeat holds nothing.
[[nodiscard]] base::Result<IssuedToken> issue_cash_token(FlowTables& tables,
                                                         const WithdrawalOrder& order,
                                                         const hsm::Digest& code,
                                                         const hsm::Digest& request,
                                                         tables::Step& step);

struct Redemption {
  wallets::ChannelId channel;
  hsm::Digest code{};
  std::int64_t amount = 0;
  std::string terminal;  ///< Not empty.
  std::string reference;
};

/// None for a wrong guess, which is counted, so keep the step. A code that is spent, expired, for
/// another channel or for another amount is one too. After too many it is `limit_exceeded`.
[[nodiscard]] base::Result<WithdrawalId> redeem_cash_token(FlowTables& tables,
                                                           const Redemption& redemption,
                                                           tables::Step& step);

[[nodiscard]] base::Result<> cancel_cash_token(FlowTables& tables, WithdrawalId id,
                                               tables::Step& step);
/// For one whose time has come. It releases the hold, if that is still there.
void expire_cash_token(FlowTables& tables, WithdrawalId id, tables::Step& step);

}  // namespace treasury
