#pragma once

#include "onboarding/ids.hpp"
#include "onboarding/otp.hpp"
#include "treasury/flows/tables.hpp"

// A card, bank account or mobile wallet that a customer has linked. The enums' numbers are stored.
namespace onboarding {

enum class MethodType : std::uint8_t {
  none = 0,
  debit_card = 1,
  bank_account = 2,
  mobile_wallet = 3,
};
[[nodiscard]] std::string_view name_of(MethodType type);

enum class Stage : std::uint8_t {
  none = 0,
  checking_owner = 1,
  sending_otp = 2,
  needs_cvv = 3,  ///< It was lost, by time or a restart, before the issuer could be reached.
  awaiting_otp = 4,
  checking_card = 5,
  in_review = 6,
  active = 7,
  inactive = 8,
  rejected = 9,
  closed = 10,  ///< Given up before it was verified, or replaced as a payout account.
};
[[nodiscard]] std::string_view name_of(Stage stage);
[[nodiscard]] constexpr bool is_pending(Stage stage) { return stage < Stage::active; }
[[nodiscard]] constexpr bool waits_for_partner(Stage stage) {
  return stage == Stage::checking_owner || stage == Stage::sending_otp ||
         stage == Stage::checking_card;
}

/// The values of a partner's fields, but for the CVV. Stored only sealed.
struct Instrument {
  struct Value {
    std::string name;
    std::string text;

    static auto fields(auto& self) { return std::tie(self.name, self.text); }
  };

  std::vector<Value> values;
  std::string holder;  ///< The customer's name when it was added.
  std::string cause;   ///< Why it was rejected, in the words of a partner or a reviewer.

  /// Empty if there is none.
  [[nodiscard]] std::string operator[](std::string_view name) const;
  /// The card's number, the NIB or the phone.
  [[nodiscard]] std::string number(MethodType type) const;

  static auto fields(auto& self) { return std::tie(self.values, self.holder, self.cause); }
};

struct Method {
  static constexpr tables::Spec spec{247, "payment_methods", tables::Residency::cached};
  static constexpr std::chrono::hours review_time{4};

  MethodId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  hsm::PersonKey person;
  std::string partner;
  MethodType type{};
  hsm::Sealed instrument;
  Stage stage{};
  Otp otp;
  /// Names the partner's request for a code. It is random, so that a restore repeats none.
  std::uint64_t round = 0;
  FileId proof;
  base::Instant review_due;
  bool is_overdue = false;
  bool is_payout_account = false;  ///< It came with a company's approval.
  base::Instant created;
  base::Instant updated;
  std::uint64_t first_approver = 0;  ///< Where two must approve.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.person, self.partner, self.type,
                    self.instrument, self.stage, self.otp, self.round, self.proof, self.review_due,
                    self.is_overdue, self.is_payout_account, self.created, self.updated,
                    self.first_approver);
  }
};

enum class Direction : std::uint8_t { none = 0, top_up = 1, payout = 2 };
[[nodiscard]] std::string_view name_of(Direction direction);

/// How far a pending payment has gone. From `sent` on, the partner may have moved the money.
enum class Sending : std::uint8_t {
  unsent = 0,
  sent = 1,
  stopping = 2,  ///< It will not be sent again, but a call may be on its way.
  stopped = 3,
};
[[nodiscard]] std::string_view name_of(Sending sending);

/// Money between a wallet and a method.
struct MethodPayment {
  static constexpr tables::Spec spec{248, "method_payments", tables::Residency::cached};
  static constexpr std::chrono::hours overdue_after{1};
  static constexpr std::size_t max_pending = 10;  ///< This and the next: of one customer.
  static constexpr std::size_t max_on_their_way = 200;

  MethodPaymentId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  MethodId method;
  Direction direction{};
  wallets::WalletId wallet;
  wallets::ChannelId channel;
  base::Money amount;
  /// With the partner. A payout to a bank has none, and is its withdrawal's affair from the start.
  wallets::TransferStatus status{};
  std::string cause;
  treasury::TopUpId top_up;
  treasury::WithdrawalId withdrawal;
  base::Instant created;
  Sending sending{};

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.method, self.direction, self.wallet,
                    self.channel, self.amount, self.status, self.cause, self.top_up,
                    self.withdrawal, self.created, self.sending);
  }
};

}  // namespace onboarding
