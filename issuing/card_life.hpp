#pragma once

#include "issuing/card.hpp"

// Issuing, replacing and renewing. An error names the field as the API does, and then the caller
// must undo the step.
namespace issuing {

/// The month that is so many after this one, and no later than 2099.
[[nodiscard]] Expiry months_after(Expiry month, int months);
[[nodiscard]] Expiry month_of_instant(base::Instant now);

/// What a new card needs from outside a step.
struct CardBlank {
  /// Numbers that were free. The spares are for when another request takes the first.
  std::vector<ProtectedCard> numbers;
  hsm::VersionNumber cvk_version = 0;
};

/// The current version of the program's CVK, or zero if it has none.
[[nodiscard]] hsm::VersionNumber current_cvk_version(const tables::Reader& stored,
                                                     const Program& program);

/// Draws numbers from the program's ranges, and gives up soon if they are nearly all taken.
[[nodiscard]] base::Result<CardBlank> draw_blank(const tables::Reader& stored,
                                                 const hsm::Keyring& keys, const Program& program,
                                                 const std::string& holder,
                                                 std::string_view processor_id);

struct CardOrder {
  ProgramId program;
  wallets::WalletId wallet;
  wallets::CustomerId customer;  ///< Optional.
  CardForm form{};
  Expiry expiry = 0;  ///< Zero for the program's validity.
};

/// A physical card starts inactive, and any other active.
[[nodiscard]] base::Result<CardId> issue_card(Tables& tables, const CardOrder& order,
                                              const CardBlank& blank, tables::Step& step);

enum class ReplacementReason : std::uint8_t { damaged = 0, lost, stolen, compromised };
[[nodiscard]] std::string_view name_of(ReplacementReason reason);

/// Ends the old card and issues another on its wallet, which gets its rules and device tokens. If a
/// stranger may have used the old card, the tokens are suspended.
[[nodiscard]] base::Result<CardId> replace_card(Tables& tables, CardId old,
                                                ReplacementReason reason, const CardBlank& blank,
                                                tables::Step& step);

/// Gives the card a later expiry: with zero, by the program's validity. The earlier one works until
/// `activate_card` or its month's end.
[[nodiscard]] base::Result<> renew_card(Tables& tables, CardId id, Expiry expiry,
                                        hsm::VersionNumber cvk_version, tables::Step& step);

/// Makes an inactive card active, and ends the card that a renewal replaced.
[[nodiscard]] base::Result<> activate_card(Tables& tables, CardId id, tables::Step& step);

}  // namespace issuing
