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

/// What an account is for. Each tenant has one account for each currency in every role but the
/// wallets' and `takings`. docs/accounts.md is the chart.
enum class Role : std::uint8_t {
  none = 0,
  wallet = 1,
  migration = 2,             ///< The other side of imported opening balances.
  card_settlement = 3,       ///< Posted to cards, and not yet cleared by the network.
  card_suspense = 4,         ///< Card postings that could not be refused and fit no wallet.
  source = 5,                ///< Allowance for top-ups, which is not real money.
  destination = 6,           ///< Owed to a channel's partner.
  receivable = 7,            ///< Credited to wallets before it cleared.
  root = 8,                  ///< Where the sources' allowance comes from.
  pool = 9,                  ///< The account at the bank. Only its statements move it.
  bank_suspense = 10,        ///< Statement lines that wait for a person.
  cleared_funds = 11,        ///< In the pool for a channel, and not yet in a wallet.
  payments_in_transit = 12,  ///< Ordered from the pool, and not yet on its statement.
  card_float = 13,           ///< The settlement account that card spend draws on.
  commission = 14,
  stamp_tax = 15,
  bank_commission = 16,  ///< This and the next: charged to the partner bank's customers.
  bank_stamp_tax = 17,
  fiduciary = 18,             ///< The net position with the partner bank.
  bank_fees_receivable = 19,  ///< Collected for us by that bank.
  third_party_costs = 20,     ///< Partners' fees, which the tenant bears.
  third_party_payable = 21,   ///< The same, for a partner with no destination wallet.
  bank_charges = 22,
  bank_interest = 23,
  write_offs = 24,
  adjustments = 25,     ///< The other side of a manual posting that has no better one.
  tenant_payable = 26,  ///< What month end has left owed to the tenant.
  platform_revenue = 27,
  network_payable = 28,  ///< Cleared, and not yet paid to the card network.
  exchange_position = 29,
  exchange_result = 30,
  interchange = 31,
  network_fees = 32,
  dispute_suspense = 33,  ///< Chargebacks and second presentments that fit no case.
  disputes = 34,          ///< What open cases have credited, less what the network has repaid.
  dispute_losses = 35,
  rewards = 36,
  sponsor_payable = 37,
  vaults = 38,  ///< This and the next hold USDC, which `owed_on_chain` owes to its holders.
  escrow = 39,
  owed_on_chain = 40,
  offramp = 41,  ///< USDC that it has not yet sold, or money that it has not yet paid.
  refund_fund = 42,
  gas_costs = 43,
  gas_funds = 44,
  takings = 45,       ///< What a merchant has been paid, until its payout. Each has its own.
  institutions = 46,  ///< Owed by those whose customers have paid our merchants.
  other_pools = 47,   ///< The same between tenants.
};
[[nodiscard]] std::string_view name_of(Role role);

/// A customer's wallet, or a system wallet.
[[nodiscard]] constexpr bool is_wallet(Role role) {
  return role == Role::wallet || (role >= Role::source && role <= Role::receivable);
}
/// These add up to zero among themselves.
[[nodiscard]] constexpr bool is_allowance(Role role) {
  return role == Role::root || role == Role::source;
}

/// The ledger only keeps it, for those who decide what may be posted.
enum class AccountState : std::uint8_t { open = 0, blocked = 1, closed = 2 };
[[nodiscard]] std::string_view name_of(AccountState state);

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
  AccountState state{};
  /// A wallet whose money is elsewhere. It shows what cards hold and owe until that is collected.
  bool is_mirror = false;

  [[nodiscard]] std::int64_t available() const { return posted - held; }

  static auto fields(auto& self) {
    return std::tie(self.posted, self.held, self.last_posting, self.tenant, self.currency,
                    self.role, self.may_go_negative, self.state, self.is_mirror);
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
  transfer = 6,  ///< The cause is a transfer, here and below.
  transfer_reversal = 7,
  settlement = 8,  ///< The cause is a day's settlement with a network.
  chain = 9,       ///< The cause is an order on a chain, if one caused it.
  acquiring = 10,  ///< The cause is a payment to a merchant.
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

/// When a tenant's business days begin. Without one they are the days of UTC.
struct BusinessCalendar {
  static constexpr tables::Spec spec{33, "business_calendars"};

  /// From `since` on, the business date is that of the time in UTC plus `shift_seconds`.
  struct Period {
    base::Instant since;
    std::int32_t shift_seconds = 0;

    static auto fields(auto& self) { return std::tie(self.since, self.shift_seconds); }
  };

  base::TenantId id;
  std::vector<Period> periods;        ///< Oldest first. A time zone's changes are worked out ahead.
  std::uint16_t cut_off_minutes = 0;  ///< After the local midnight; zero is the end of the day.
  base::Date first_open;              ///< Nothing posts to a day before it.

  static auto fields(auto& self) {
    return std::tie(self.periods, self.cut_off_minutes, self.first_open);
  }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<Account> accounts;
  tables::Table<SystemAccount> system_accounts;
  tables::Table<Posting> postings;
  tables::Table<BusinessCalendar> calendars;
};

}  // namespace ledger
