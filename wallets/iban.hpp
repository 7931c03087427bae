#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace wallets {

/// The IBAN in upper case with no spaces. It takes either case, with any spaces, dots and dashes,
/// and a Mozambican NIB of 21 digits. An error names the field `iban`, and never repeats the text.
[[nodiscard]] base::Result<std::string> parse_iban(std::string_view text);

/// A BIC of 8 or 11 characters, in upper case. Empty text stays empty. An error names `bic`.
[[nodiscard]] base::Result<std::string> parse_bic(std::string_view text);

/// An account's name in upper case, without what people put between its groups of digits.
[[nodiscard]] std::string compact_account(std::string_view text);

}  // namespace wallets
