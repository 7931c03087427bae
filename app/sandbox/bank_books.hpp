#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace app::sandbox {

/// The sandbox bank's accounts. A transfer is known by its trace number and time. Pure.
class BankBooks {
 public:
  struct Transfer {
    std::string from;  ///< Either end may be a wallet, which has no account here.
    std::string to;
    std::int64_t amount = 0;
    std::int64_t fee = 0;  ///< Collected from `from`, for the wallet provider.
  };

  /// Each returns a response code. A repeat gets its first copy's, and moves nothing.
  std::string credit(const std::string& name, const Transfer& transfer, std::string_view refusal);
  std::string debit(const std::string& name, const Transfer& transfer);
  /// A transfer that comes after its reversal is refused.
  void reverse(const std::string& name);

  /// Whether its sender could pay it now.
  [[nodiscard]] std::string check_debit(const Transfer& transfer) const;

  std::map<std::string, std::int64_t> accounts;
  std::int64_t position = 0;  ///< Positive is owed to the bank.
  std::int64_t fees = 0;

 private:
  struct Entry {
    Transfer transfer;
    std::string code;
  };

  std::string enter(const std::string& name, const Transfer& transfer, std::string code);
  void move(const Transfer& transfer, std::int64_t sign);

  std::map<std::string, Entry> entries_;
};

}  // namespace app::sandbox
