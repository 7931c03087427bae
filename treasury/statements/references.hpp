#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace treasury::statements {

/// The numbers of the friendly ids in a text. Each is zero if it has none of that kind, or several.
struct References {
  std::uint64_t wallet = 0;
  std::uint64_t payment = 0;
  std::uint64_t credit = 0;
  bool has_several = false;  ///< Two of one kind differ.
  std::uint64_t net = 0;
  std::vector<std::uint64_t> bills;  ///< See `find_bill_references`; each is a `bill_token`.

  static auto fields(auto& self) {
    return std::tie(self.wallet, self.payment, self.credit, self.has_several, self.net, self.bills);
  }
  friend auto operator<=>(const References&, const References&) = default;
};

/// Finds those with a right check digit, in either case, and however they are spaced.
[[nodiscard]] References find_references(std::string_view text);
/// The first few numbers of eleven digits, whole or in groups, that could be an invoice's.
[[nodiscard]] std::vector<std::string> find_bill_references(std::string_view text);

}  // namespace treasury::statements
