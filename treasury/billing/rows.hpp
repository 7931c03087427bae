#pragma once

#include "treasury/payments/payments.hpp"

namespace treasury::billing {

/// Counted from January of the year zero.
enum class Month : std::uint32_t { none = 0 };
[[nodiscard]] Month month_of(base::Date day);
/// Such as 2026-03.
[[nodiscard]] std::string format_month(Month month);
[[nodiscard]] std::optional<Month> parse_month(std::string_view text);

/// What a month's postings have earned and cost, net of refunds.
struct Takings {
  std::int64_t commission = 0;
  std::int64_t bank_commission = 0;
  std::int64_t stamp_tax = 0;
  std::int64_t bank_stamp_tax = 0;
  std::int64_t third_party_fees = 0;

  [[nodiscard]] std::int64_t all_stamp_tax() const { return stamp_tax + bank_stamp_tax; }

  static auto fields(auto& self) {
    return std::tie(self.commission, self.bank_commission, self.stamp_tax, self.bank_stamp_tax,
                    self.third_party_fees);
  }
};

/// What the monthly share of interchange has put in `tenant_payable`, and taken from it.
struct CardIncome {
  std::int64_t interchange_share = 0;
  std::int64_t network_fees = 0;
  std::int64_t rewards = 0;

  [[nodiscard]] std::int64_t net() const { return interchange_share - network_fees - rewards; }

  static auto fields(auto& self) {
    return std::tie(self.interchange_share, self.network_fees, self.rewards);
  }
};

struct InvoiceTag {
  static constexpr std::string_view prefix = "inv";
};
using InvoiceId = base::Id<InvoiceTag>;

struct InvoiceLine {
  std::string_view kind;
  std::int64_t amount = 0;  ///< Positive is owed to the tenant.
};

/// Only its `tax_payment` ever changes.
struct Invoice {
  static constexpr tables::Spec spec{152, "invoices", tables::Residency::cached};
  InvoiceId id;
  base::TenantId tenant;
  std::uint64_t number = 0;  ///< From 1 for each tenant, with no gap.
  base::Currency currency{};
  Month month{};
  Takings takings;
  std::int64_t opening_balance = 0;  ///< Of `tenant_payable`, apart from `cards`.
  std::int64_t brought_forward = 0;  ///< This and the next: commission that the partner bank owes.
  std::int64_t carried_forward = 0;
  std::int64_t value_added = 0;
  std::int64_t tax_due = 0;  ///< The month's stamp tax, less earlier months' net refunds.
  wallets::BankAccount payee;
  PaymentId payment;
  PaymentId tax_payment;
  base::Instant created;
  CardIncome cards;

  [[nodiscard]] std::array<InvoiceLine, 10> lines() const;
  [[nodiscard]] std::int64_t total() const;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.number, self.currency, self.month, self.takings,
                    self.opening_balance, self.brought_forward, self.carried_forward,
                    self.value_added, self.tax_due, self.payee, self.payment, self.tax_payment,
                    self.created, self.cards);
  }
};

/// The closed months of one tenant and currency.
struct Book {
  static constexpr tables::Spec spec{153, "billing_books"};

  struct Entry {
    Month month{};
    InvoiceId invoice;

    static auto fields(auto& self) { return std::tie(self.month, self.invoice); }
  };

  PoolKey id;
  std::vector<Entry> months;    ///< Oldest first.
  ledger::PostingId through;    ///< Every posting up to this one is on an invoice.
  std::int64_t tax_credit = 0;  ///< Refunded tax that has been remitted, and not yet set off.
  CardIncome cards;             ///< For the next invoice.

  [[nodiscard]] Month last_month() const {
    return months.empty() ? Month::none : months.back().month;
  }
  [[nodiscard]] InvoiceId invoice_of(Month month) const;

  static auto fields(auto& self) {
    return std::tie(self.months, self.through, self.tax_credit, self.cards);
  }
};

struct InvoiceSeries {
  static constexpr tables::Spec spec{154, "invoice_series"};

  struct Key {
    base::TenantId tenant;

    static auto fields(auto& self) { return std::tie(self.tenant); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::uint64_t last_number = 0;

  static auto fields(auto& self) { return std::tie(self.last_number); }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<Invoice> invoices;
  tables::Table<Book> books;
  tables::Table<InvoiceSeries> series;
};

/// Checks that invoices are numbered with no gap, and agree with their books and payments.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace treasury::billing
