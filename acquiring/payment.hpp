#pragma once

#include "acquiring/ids.hpp"

// Money that a merchant is paid, or gives back. The enums' numbers are stored.
namespace acquiring {

using issuing::Reason;

enum class Kind : std::uint8_t {
  none = 0,
  sale = 1,
  preauthorization = 2,
  completion = 3,
  refund = 4
};

enum class Means : std::uint8_t {
  none = 0,
  own_card = 1,
  other_card = 2,
  wallet = 3,
  institution = 4,  ///< Its customer paid by a code or for an invoice.
  bank_transfer = 5,
};

enum class Status : std::uint8_t {
  none = 0,
  pending = 1,  ///< Its issuer or its card's program is being asked.
  declined = 2,
  authorized = 3,  ///< This and the next: of a pre-authorization.
  completed = 4,
  paid = 5,
  voided = 6,
  reversed = 7,
};

/// How a payment compares with the invoice or the code that it names.
enum class Fit : std::uint8_t {
  none = 0,
  full = 1,
  partial = 2,
  excess = 3,
  repeated = 4,
  cancelled = 5,
  unknown_reference = 6,
};

[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::string_view name_of(Means means);
[[nodiscard]] std::string_view name_of(Status status);
[[nodiscard]] std::string_view name_of(Fit fit);

/// What a message of ours is known by on its link.
struct Trace {
  std::chrono::sys_seconds sent;
  std::uint32_t stan = 0;

  static auto fields(auto& self) { return std::tie(self.sent, self.stan); }
};

using IssuersCode = base::InlineString<4>;

/// A retrieval reference is the last twelve digits of a payment's number.
inline constexpr std::uint64_t reference_modulus = 1'000'000'000'000;
[[nodiscard]] base::InlineString<12> reference_of(PaymentId id);

struct Payment {
  static constexpr tables::Spec spec{79, "merchant_payments", tables::Residency::cached};
  static constexpr std::chrono::days preauthorization_life{30};

  PaymentId id;
  base::TenantId tenant;
  wallets::CustomerId customer;  ///< The merchant.
  PaymentId previous;            ///< The merchant's before this.
  base::Instant created;
  Kind kind{};
  Means means{};
  wallets::Flow priced_as{};
  Status status{};
  Reason reason{};  ///< Of its first answer.
  base::Money amount;
  std::int64_t tip = 0;       ///< A part of the amount.
  std::int64_t standing = 0;  ///< What has moved, and has not been taken back.
  std::int64_t refunded = 0;  ///< Also by refunds that are pending.
  wallets::Charge fee;        ///< On `standing`.
  PaymentId original;         ///< A refund's sale, or a completion's pre-authorization.
  CounterpartyKey counterparty;
  issuing::ApprovalCode approval_code;

  // At a terminal.
  TerminalId terminal;
  BatchId batch;
  std::int64_t authorized = 0;  ///< What its issuer approved, which bounds a tip.
  std::uint64_t card = 0;       ///< A part of its keyed hash.
  base::InlineString<4> last_digits;
  bool is_uploaded = false;
  issuing::TransactionId transaction;  ///< Of our own card.

  // Of another issuer's card.
  hsm::Sealed pan;
  Trace trace;
  IssuersCode issuers_code;
  std::uint64_t last_advice = 0;
  bool was_approved_late = false;

  // By a code or for an invoice.
  BillId bill;
  Fit fit{};
  bool is_late = false;
  wallets::TransferId transfer;
  wallets::WalletId wallet;
  base::InlineString<12> payers_reference;

  [[nodiscard]] bool is_refundable() const {
    return status == Status::paid && kind != Kind::refund;
  }
  /// A pre-authorization only holds.
  [[nodiscard]] std::int64_t standing_if_approved() const {
    return kind == Kind::preauthorization ? 0 : amount.minor_units;
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.previous, self.created, self.kind, self.means,
                    self.priced_as, self.status, self.reason, self.amount, self.standing, self.fee,
                    self.counterparty, self.approval_code, self.terminal, self.batch,
                    self.authorized, self.card, self.last_digits, self.transaction, self.pan,
                    self.trace, self.issuers_code, self.tip, self.refunded, self.original,
                    self.is_uploaded, self.last_advice, self.was_approved_late, self.bill, self.fit,
                    self.is_late, self.transfer, self.wallet, self.payers_reference);
  }
};

/// Lists the payments that a restart must close.
struct Pending {
  static constexpr tables::Spec spec{210, "pending_merchant_payments"};

  tables::About<PaymentId> id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// What references leave out of payments' numbers, which leap at a restore. Its key is zero.
struct ReferenceEras {
  static constexpr tables::Spec spec{219, "reference_eras"};

  std::uint8_t id = 0;
  std::vector<std::uint64_t> eras;  ///< Oldest first.

  static auto fields(auto& self) { return std::tie(self.eras); }
};

/// A payment that another institution has sent, or has reversed or asked about before it came.
struct Heard {
  static constexpr tables::Spec spec{211, "payers_messages", tables::Residency::cached};

  struct Key {
    issuing::SourceId link;
    std::uint64_t sent = 0;  ///< With its year.
    std::uint32_t stan = 0;
    std::uint64_t institution = 0;

    static auto fields(auto& self) {
      return std::tie(self.link, self.sent, self.stan, self.institution);
    }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::uint64_t content = 0;
  Reason reason{};
  PaymentId payment;

  static auto fields(auto& self) { return std::tie(self.content, self.reason, self.payment); }
};

}  // namespace acquiring
