#include "onboarding/identifiers.hpp"

#include <array>

#include "base/text.hpp"
#include "wallets/iban.hpp"

namespace onboarding {
namespace {

using wallets::compact_account;

tl::unexpected<base::Error> misshapen(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "", std::move(why));
}

bool is_digits(std::string_view text, std::size_t count) {
  return text.size() == count && base::all_digits(text);
}

}  // namespace

base::Result<std::string> parse_nuit(std::string_view text) {
  constexpr std::array weights{8, 9, 4, 5, 6, 7, 8, 9};
  std::string nuit = compact_account(text);
  if (!is_digits(nuit, weights.size() + 1)) return misshapen("must be a NUIT of 9 digits");
  int sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * (nuit[i] - '0');
  const int check = sum % 11 == 10 ? 1 : sum % 11;
  if (nuit.back() - '0' != check) return misshapen("its check digit is wrong");
  return nuit;
}

base::Result<std::string> parse_nib(std::string_view text) {
  const std::string typed = compact_account(text);
  std::string nib = typed.starts_with("MZ") && typed.size() > 4 ? typed.substr(4) : typed;
  if (!is_digits(nib, 21)) return misshapen("must be a NIB of 21 digits, or its IBAN");
  if (!wallets::parse_iban(typed)) return misshapen("its check digits are wrong");
  return nib;
}

base::Result<std::string> parse_nuib(std::string_view text) {
  std::string nuib = compact_account(text);
  if (!is_digits(nuib, 15)) return misshapen("must be a NUIB of 15 digits");
  return nuib;
}

base::Result<std::string> parse_bi(std::string_view text) {
  std::string bi = compact_account(text);
  if (bi.size() != 13 || !base::all_digits(bi.substr(0, 12)) || bi[12] < 'A' || bi[12] > 'Z') {
    return misshapen("must be a BI number of 12 digits and a letter");
  }
  return bi;
}

base::Result<std::string> parse_mobile(std::string_view text) {
  std::string typed = compact_account(text);
  std::erase_if(typed, [](char c) { return c == '(' || c == ')'; });
  for (const std::string_view country : {"", "+258", "00258", "258"}) {
    if (!typed.starts_with(country)) continue;
    const std::string national = typed.substr(country.size());
    if (is_digits(national, 9) && national[0] == '8') return "+258" + national;
  }
  return misshapen("must be a Mozambican mobile number, such as +258 84 123 4567");
}

}  // namespace onboarding
