#pragma once

#include "acquiring/merchants.hpp"

// Whom a payer means. A code only points into our records: its name and city count for nothing.
namespace acquiring {

/// What a payer has scanned or typed.
struct Address {
  struct Account {
    std::string scheme;  ///< Empty if it was typed.
    std::string code;    ///< A biller code, or an entity.
  };

  std::vector<Account> accounts;  ///< One code may carry several schemes' accounts.
  std::string reference;
  std::optional<base::Currency> currency;
  std::int64_t amount = 0;
};

/// Both are pure. An error is for the field `payload`.
[[nodiscard]] base::Result<Address> read_code(std::string_view payload);
[[nodiscard]] Address typed_address(std::string_view code, std::string_view reference);

struct Payee {
  Merchant merchant;
  std::optional<Bill> bill;
  bool has_unknown_reference = false;
  std::int64_t amount = 0;  ///< What is asked for; zero if the payer is to say.
};

[[nodiscard]] base::Result<Payee, Reason> find_payee(Tables& tables, const hsm::Keyring& keys,
                                                     const Address& address, tables::Step& step);

/// Why it takes no payment now, of any amount.
[[nodiscard]] Reason check_payee(const Tables& tables, const Payee& payee, base::Instant now);
/// The same for this amount.
[[nodiscard]] Reason check_payee(const Tables& tables, const Payee& payee, base::Money amount,
                                 base::Instant now);
[[nodiscard]] Fit fit_of(const Payee& payee, std::int64_t amount);

}  // namespace acquiring
