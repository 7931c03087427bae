#include "wallets/iban.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wallets {
namespace {

constexpr std::size_t nib_digits = 21;

bool is_iban_letter(char c) { return c >= 'A' && c <= 'Z'; }
bool is_iban_character(char c) { return base::is_digit(c) || is_iban_letter(c); }

/// ISO 7064 MOD 97-10, in which A is 10 and Z is 35.
int mod_97(std::string_view text) {
  int rest = 0;
  for (const char c : text) {
    rest = (base::is_digit(c) ? rest * 10 + (c - '0') : rest * 100 + (c - 'A' + 10)) % 97;
  }
  return rest;
}

/// The size of the separator that it starts with. Text that is pasted from a document or a phone's
/// contacts brings typographic spaces and dashes, and marks of direction: U+2000 to U+207F.
std::size_t gap_bytes(std::string_view text) {
  if (text.starts_with("\xE2\x80") || text.starts_with("\xE2\x81")) return 3;
  if (text.starts_with("\u00A0")) return 2;
  return std::string_view(" \t.-").find(text[0]) != std::string_view::npos ? 1 : 0;
}

}  // namespace

std::string compact_account(std::string_view text) {
  std::string bare;
  while (!text.empty()) {
    const std::size_t gap = gap_bytes(text);
    if (gap == 0) bare += text[0];
    text.remove_prefix(std::clamp<std::size_t>(gap, 1, text.size()));
  }
  bare = base::to_upper(bare);
  if (bare.starts_with("IBAN")) bare.erase(0, bare.starts_with("IBAN:") ? 5 : 4);
  return bare;
}

base::Result<std::string> parse_iban(std::string_view text) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_format, "iban", std::move(why));
  };
  std::string iban = compact_account(text);
  // Each valid NIB leaves 1, so its IBAN's check digits are always the same.
  if (iban.size() == nib_digits && std::ranges::all_of(iban, base::is_digit))
    iban.insert(0, "MZ59");
  if (iban.size() < 15 || iban.size() > 34 || !is_iban_letter(iban[0]) ||
      !is_iban_letter(iban[1]) || !base::is_digit(iban[2]) || !base::is_digit(iban[3]) ||
      !std::ranges::all_of(iban, is_iban_character)) {
    return refuse("must be an IBAN, or a NIB of 21 digits");
  }
  const std::string account = iban.substr(4);
  const bool is_mozambican = iban.starts_with("MZ");
  if (is_mozambican &&
      (account.size() != nib_digits || !std::ranges::all_of(account, base::is_digit))) {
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
