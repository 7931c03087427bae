#pragma once

#include "acquiring/erv.hpp"
#include "acquiring/ids.hpp"
#include "onboarding/ids.hpp"
#include "tables/lists.hpp"

// A merchant's takings, and their way out. The enums' numbers are stored.
namespace acquiring {

enum class Frequency : std::uint8_t { daily = 0, weekly = 1, monthly = 2, manual = 3 };
[[nodiscard]] std::string_view name_of(Frequency frequency);

struct Schedule {
  Frequency frequency{};
  onboarding::MethodId method;  ///< A bank account. None for the merchant's wallet.

  static auto fields(auto& self) { return std::tie(self.frequency, self.method); }
};

/// What has moved the takings since the last payout.
struct Figures {
  std::int64_t opening = 0;
  std::int64_t payments = 0;  ///< Less those that were voided or reversed, as are the next two.
  std::int64_t refunds = 0;
  std::int64_t fees = 0;
  std::int64_t drawn = 0;  ///< From the wallet.

  [[nodiscard]] std::int64_t balance() const { return opening + payments - refunds - fees + drawn; }

  static auto fields(auto& self) {
    return std::tie(self.opening, self.payments, self.refunds, self.fees, self.drawn);
  }
};

/// An approved account, once it has had to do with acquiring.
struct Merchant {
  static constexpr tables::Spec spec{70, "merchants"};

  tables::About<wallets::CustomerId> id;
  base::TenantId tenant;
  onboarding::AccountId account;
  wallets::WalletId wallet;
  ledger::AccountId takings;
  base::Currency currency{};
  bool is_vendor = false;
  std::uint32_t entity = 0;  ///< At SIMO. Zero until it collects that way.
  erv::Form form{};
  PaymentId last_payment;
  Figures figures;
  EventId paid_through;  ///< The last event of its last statement.
  Schedule schedule;
  std::chrono::sys_seconds due;  ///< Of its next scheduled payout; zero while there is none.

  [[nodiscard]] wallets::CustomerId customer() const { return id.subject; }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.account, self.wallet, self.takings, self.currency,
                    self.last_payment, self.figures, self.due, self.paid_through, self.is_vendor,
                    self.entity, self.form, self.schedule);
  }
};

/// It stays when its merchant gets another, since invoices have gone out with it.
struct Entity {
  static constexpr tables::Spec spec{71, "erv_entities"};

  std::uint32_t id = 0;
  wallets::CustomerId merchant;

  static auto fields(auto& self) { return std::tie(self.merchant); }
};

struct DuePayout {
  static constexpr tables::Spec spec{72, "due_payouts", tables::Residency::cached};

  struct Key {
    std::chrono::sys_seconds due;
    wallets::CustomerId merchant;

    static auto fields(auto& self) { return std::tie(self.due, self.merchant); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct Payout {
  static constexpr tables::Spec spec{73, "merchant_payouts", tables::Residency::cached};

  PayoutId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  base::Instant created;
  bool is_scheduled = false;
  onboarding::MethodId method;
  base::Money amount;    ///< What arrives.
  std::int64_t fee = 0;  ///< It leaves the takings too.
  Figures figures;
  EventId after;  ///< Its statement has the merchant's events after this, and up to the next.
  EventId through;
  wallets::TransferId transfer;
  onboarding::MethodPaymentId to_bank;
  std::string failure;  ///< Of a scheduled one, which has then moved nothing.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.created, self.is_scheduled, self.method,
                    self.amount, self.fee, self.figures, self.after, self.through, self.transfer,
                    self.to_bank, self.failure);
  }
};

enum class EventType : std::uint8_t {
  none = 0,
  received = 1,
  adjusted = 2,
  voided = 3,
  reversed = 4,
  refunded = 5,
  drawn = 6,
  paid_out = 7,
  payout_failed = 8,
};
/// Such as "merchant_payments.received".
[[nodiscard]] std::string_view name_of(EventType type);

/// News for a merchant, and a line of its statement.
struct Event {
  static constexpr tables::Spec spec{217, "merchant_events", tables::Residency::log};

  EventId id;
  base::Instant at;
  base::TenantId tenant;
  wallets::CustomerId customer;
  EventType type{};
  base::Money amount;  ///< The takings gain this, less the fee.
  std::int64_t fee = 0;
  PaymentId payment;
  PayoutId payout;

  static auto fields(auto& self) {
    return std::tie(self.at, self.tenant, self.customer, self.type, self.amount, self.payment,
                    self.fee, self.payout);
  }
};

enum class List : std::uint8_t {
  none = 0,
  events = 1,
  terminals = 2,
  invoices = 3,
  payouts = 4,
  batches = 5,  ///< Of a terminal. The others are a merchant's.
};

struct Listed : tables::ListEntry<List> {
  static constexpr tables::Spec spec{218, "merchant_lists", tables::Residency::cached};
};

template <class Owner, class Member>
[[nodiscard]] Listed listed(List list, Owner owner, Member member) {
  return {{{{list, owner.number}, {member.number}}}};
}

}  // namespace acquiring
