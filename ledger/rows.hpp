#pragma once

#include <boost/container/small_vector.hpp>

#include "base/money.hpp"
#include "base/time.hpp"
#include "tables/table.hpp"

namespace ledger {

struct AccountTag {
  static constexpr std::string_view prefix = "acct";
};
using AccountId = base::Id<AccountTag>;

struct PostingTag {
  static constexpr std::string_view prefix = "post";
};
using PostingId = base::Id<PostingTag>;

/// What an account is for. Each tenant has one account for each currency in every role but
/// `wallet`.
enum class Role : std::uint8_t {
  none = 0,
  wallet = 1,
  migration = 2,        ///< The other side of imported opening balances.
  card_settlement = 3,  ///< Owed to the card network.
  card_suspense = 4,    ///< Card postings that could not be refused and fit no wallet.
};
[[nodiscard]] std::string_view name_of(Role role);

/// A positive balance is a credit: money that the issuer owes. All balances in a currency add up to
/// zero.
struct Account {
  static constexpr tables::Spec spec{30, "accounts"};
  AccountId id;
  std::int64_t posted = 0;
  std::int64_t held = 0;
  PostingId last_posting;
  base::TenantId tenant;  ///< None for the platform's own.
  base::Currency currency{};
  Role role{};
  bool may_go_negative = false;

  [[nodiscard]] std::int64_t available() const { return posted - held; }

  static auto fields(auto& self) {
    return std::tie(self.posted, self.held, self.last_posting, self.tenant, self.currency,
                    self.role, self.may_go_negative);
  }
};

struct SystemAccountKey {
  base::TenantId tenant;
  Role role{};
  base::Currency currency{};

  static auto fields(auto& self) { return std::tie(self.tenant, self.role, self.currency); }
  friend bool operator==(const SystemAccountKey&, const SystemAccountKey&) = default;
};

struct SystemAccount {
  static constexpr tables::Spec spec{31, "system_accounts"};
  SystemAccountKey id;
  AccountId account;

  static auto fields(auto& self) { return std::tie(self.account); }
};

/// Why money moved. It also says what a posting's `cause` is the number of.
enum class Purpose : std::uint8_t {
  none = 0,
  opening_balance = 1,  ///< The cause is a wallet.
  card_payment = 2,     ///< The cause is a card transaction, here and below.
  card_credit = 3,
  card_reversal = 4,
  card_adjustment = 5,
};
[[nodiscard]] std::string_view name_of(Purpose purpose);

struct Line {
  AccountId account;
  std::int64_t amount = 0;   ///< Positive credits the account.
  std::int64_t balance = 0;  ///< Its posted balance after this line.
  PostingId previous;        ///< Its posting before this one: a statement follows these.

  static auto fields(auto& self) {
    return std::tie(self.account, self.amount, self.balance, self.previous);
  }
};

/// Lines that add up to zero in each currency, at most one for an account. It is never changed.
struct Posting {
  static constexpr tables::Spec spec{32, "postings", tables::Residency::log};
  PostingId id;
  base::Instant at;
  base::Date business_date;
  Purpose purpose{};
  std::uint64_t cause = 0;
  boost::container::small_vector<Line, 2> lines;

  static auto fields(auto& self) {
    return std::tie(self.at, self.business_date, self.purpose, self.cause, self.lines);
  }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<Account> accounts;
  tables::Table<SystemAccount> system_accounts;
  tables::Table<Posting> postings;
};

}  // namespace ledger
