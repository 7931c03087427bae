#pragma once

#include "acquiring/ids.hpp"

namespace acquiring {

/// The numbers are stored.
enum class BillKind : std::uint8_t { invoice = 0, code = 1 };

enum class BillStatus : std::uint8_t { open, partly_paid, paid, overdue, expired, cancelled };
[[nodiscard]] std::string_view name_of(BillStatus status);

/// A merchant's request for one amount: an invoice, or a dynamic QR code.
struct Bill {
  static constexpr tables::Spec spec{215, "bills", tables::Residency::cached};

  BillId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  BillKind kind{};
  base::Money amount;
  std::int64_t paid = 0;
  base::InlineString<treasury::bill_reference_digits> reference;
  std::uint32_t entity = 0;
  std::string number;  ///< The merchant's own, which no other of its invoices has. May be empty.
  std::string description;
  base::Date due;
  base::Instant expires;  ///< From then on a payment is late.
  bool allows_partial = false;
  bool allows_late = false;
  base::Instant created;
  base::Instant cancelled;
  PaymentId last_payment;

  [[nodiscard]] std::int64_t owed() const {
    return std::max<std::int64_t>(amount.minor_units - paid, 0);
  }
  [[nodiscard]] BillStatus status_at(base::Instant now) const;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.kind, self.amount, self.paid, self.reference,
                    self.entity, self.number, self.description, self.due, self.expires,
                    self.allows_partial, self.allows_late, self.created, self.cancelled,
                    self.last_payment);
  }
};

/// Finds a bill by the token of its reference or, with its merchant, by that of its number.
struct BillName {
  static constexpr tables::Spec spec{216, "bill_names", tables::Residency::cached};

  struct Key {
    wallets::CustomerId merchant;
    std::uint64_t token = 0;

    static auto fields(auto& self) { return std::tie(self.merchant, self.token); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  BillId bill;

  static auto fields(auto& self) { return std::tie(self.bill); }
};

}  // namespace acquiring
