#include "wallets/iban.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wallets {
namespace {

constexpr std::size_t nib_digits = 21;

bool is_iban_digit(char c) { return c >= '0' && c <= '9'; }
bool is_iban_letter(char c) { return c >= 'A' && c <= 'Z'; }
bool is_iban_character(char c) { return is_iban_digit(c) || is_iban_letter(c); }

/// ISO 7064 MOD 97-10, in which A is 10 and Z is 35.
int mod_97(std::string_view text) {
  int rest = 0;
  for (const char c : text) {
    rest = (is_iban_digit(c) ? rest * 10 + (c - '0') : rest * 100 + (c - 'A' + 10)) % 97;
  }
  return rest;
}

}  // namespace

std::string compact_account(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string bare;
  while (!text.empty()) {
    const bool is_wide_gap = text.starts_with(no_break_space);
    if (!is_wide_gap && std::string_view(" \t.-").find(text[0]) == std::string_view::npos) {
      bare += text[0];
    }
    text.remove_prefix(is_wide_gap ? no_break_space.size() : 1);
  }
  return base::to_upper(bare);
}

base::Result<std::string> parse_iban(std::string_view text) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_format, "iban", std::move(why));
  };
  std::string iban = compact_account(text);
  // Each valid NIB leaves 1, so its IBAN's check digits are always the same.
  if (iban.size() == nib_digits && std::ranges::all_of(iban, is_iban_digit)) iban.insert(0, "MZ59");
  if (iban.size() < 15 || iban.size() > 34 || !is_iban_letter(iban[0]) ||
      !is_iban_letter(iban[1]) || !is_iban_digit(iban[2]) || !is_iban_digit(iban[3]) ||
      !std::ranges::all_of(iban, is_iban_character)) {
    return refuse("must be an IBAN, or a NIB of 21 digits");
  }
  const std::string account = iban.substr(4);
  const bool is_mozambican = iban.starts_with("MZ");
  if (is_mozambican &&
      (account.size() != nib_digits || !std::ranges::all_of(account, is_iban_digit))) {
    return refuse("a Mozambican IBAN is MZ59 and 21 digits");
  }
  if (mod_97(account + iban.substr(0, 4)) != 1 || (is_mozambican && mod_97(account) != 1)) {
    return refuse("its check digits are wrong");
  }
  return iban;
}

base::Result<std::string> parse_bic(std::string_view text) {
  std::string bic = compact_account(text);
  if (bic.empty()) return bic;
  // ISO 9362, as ISO 20022's BICIdentifier restricts it.
  if ((bic.size() == 8 || bic.size() == 11) && std::ranges::all_of(bic, is_iban_character) &&
      std::all_of(bic.begin(), bic.begin() + 6, is_iban_letter) && bic[6] != '0' && bic[6] != '1' &&
      bic[7] != 'O') {
    return bic;
  }
  return base::fail(base::ErrorCode::invalid_format, "bic",
                    "must be a BIC of 8 or 11 letters and digits");
}

}  // namespace wallets
