#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/inline_string.hpp"

namespace base {

/// A card number. It has no formatter and no stored form, so it cannot reach a log or a row by
/// accident.
class Pan {
 public:
  static constexpr std::size_t min_digits = 8;
  static constexpr std::size_t max_digits = 19;

  /// Takes 8 to 19 digits. The check digit is the caller's concern: see `passes_luhn`.
  [[nodiscard]] static std::optional<Pan> parse(std::string_view digits);

  [[nodiscard]] std::string_view reveal() const { return digits_.view(); }
  [[nodiscard]] std::string masked() const;

 private:
  explicit Pan(std::string_view digits) : digits_(digits) {}

  InlineString<max_digits> digits_;
};

[[nodiscard]] bool passes_luhn(std::string_view digits);
[[nodiscard]] char luhn_check_digit(std::string_view digits_before_it);

/// Shows the first six and last four characters of 15 or more, the last four of 12 to 14, and
/// nothing of fewer.
[[nodiscard]] std::string mask_pan(std::string_view digits);

/// Masks each run of 12 to 19 digits that could be a card number, also one written in groups with
/// spaces or dashes. For text that a user or a peer wrote, before it is logged or stored.
[[nodiscard]] std::string mask_pans_in(std::string_view text);

/// Stricter than `mask_pans_in`, for refusing text: one in ten long customer numbers passes Luhn by
/// chance, so this wants 15 digits or more that start as the card schemes' ranges do.
[[nodiscard]] bool has_payment_card_number(std::string_view text);

}  // namespace base
