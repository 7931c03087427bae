#include "treasury/statements/references.hpp"

#include <string>

#include "base/csv_text.hpp"
#include "base/text.hpp"
#include "treasury/payments/bills.hpp"
#include "treasury/payments/nets.hpp"
#include "treasury/payments/payments.hpp"
#include "wallets/friendly_id.hpp"

namespace treasury::statements {
namespace {

bool is_ascii_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

/// The id whose digits start `rest`. It must end where a group of digits does: one in ten numbers
/// with a digit too many begins with a valid id, which is someone else's.
std::uint64_t id_after(char letter, std::string_view rest) {
  constexpr std::size_t most_digits = 12;
  constexpr std::size_t widest_gap = 8;
  std::string id(1, letter);
  for (std::size_t gap = 0; !rest.empty() && gap <= widest_gap && id.size() <= most_digits;) {
    if (base::is_digit(rest.front())) {
      id += rest.front();
      rest.remove_prefix(1);
      gap = 0;
      if (!rest.empty() && base::is_digit(rest.front())) continue;
      if (const auto number = wallets::parse_friendly_id(letter, id)) return *number;
      continue;
    }
    const std::size_t blank = base::leading_blank_size(rest);
    if (blank == 0 && rest.find_first_of("-._/:", 0, 5) != 0) break;
    rest.remove_prefix(blank == 0 ? 1 : blank);
    ++gap;
  }
  return 0;
}

std::uint64_t only_id(char letter, std::string_view text, bool& has_several) {
  std::uint64_t found = 0;
  for (std::size_t at = text.find(letter); at != text.npos; at = text.find(letter, at + 1)) {
    const std::string_view rest = text.substr(at + 1, 200);
    // A bank may drop spaces, as in REFW00000015. But DEP 00000015 ends a word.
    if (at > 0 && is_ascii_letter(text[at - 1]) && !base::all_digits(rest.substr(0, 1))) continue;
    const std::uint64_t number = id_after(letter, rest);
    if (number == 0) continue;
    if (found != 0 && found != number) {
      has_several = true;
      return 0;
    }
    found = number;
  }
  return found;
}

}  // namespace

References find_references(std::string_view text) {
  const std::string capitals = base::to_upper(text);
  References found;
  found.wallet = only_id(wallets::wallet_letter, capitals, found.has_several);
  found.payment = only_id(payment_letter, capitals, found.has_several);
  found.credit = only_id(credit_letter, capitals, found.has_several);
  // Banks' own references often begin so, and must not keep a deposit from its wallet.
  bool has_several_nets = false;
  found.net = only_id(net_letter, capitals, has_several_nets);
  return found;
}

std::vector<std::string> find_bill_references(std::string_view text) {
  constexpr std::size_t most = 4;
  constexpr std::string_view digits = "0123456789";
  std::vector<std::string> found;
  const auto end_of_group = [&](std::size_t at) {
    return std::min(text.find_first_not_of(digits, at), text.size());
  };
  // It starts and ends where a group of digits does, since its entity or amount may stand beside
  // it.
  for (std::size_t start = text.find_first_of(digits); start != text.npos && found.size() < most;
       start = text.find_first_of(digits, end_of_group(start))) {
    std::string number;
    for (std::size_t at = start; at < text.size() && base::is_digit(text[at]);) {
      const std::size_t end = end_of_group(at);
      number += text.substr(at, end - at);
      if (number.size() >= bill_reference_digits) break;
      const std::string_view rest = text.substr(end);
      at = end +
           (rest.starts_with('-') || rest.starts_with('.') ? 1 : base::leading_blank_size(rest));
    }
    if (number.size() == bill_reference_digits) found.push_back(std::move(number));
  }
  return found;
}

}  // namespace treasury::statements
