#pragma once

#include "issuing/checks.hpp"
#include "issuing/credentials.hpp"
#include "issuing/device_token.hpp"
#include "issuing/message.hpp"
#include "issuing/reason.hpp"
#include "risk/assessment.hpp"
#include "wallets/tariff.hpp"

namespace issuing {

struct EventTag {
  static constexpr std::string_view prefix = "evt";
};
using EventId = base::Id<EventTag>;

struct TransactionTag {
  static constexpr std::string_view prefix = "txn";
};
/// A transaction is a list of events, and has the number of its first.
using TransactionId = base::Id<TransactionTag>;

struct SourceTag;
/// The link that a message came by; see Source.
using SourceId = base::Id<SourceTag>;

enum class EventType : std::uint8_t {
  none = 0,
  authorization = 1,
  increment = 2,
  replacement = 3,  ///< A request for a new total.
  financial = 4,
  inquiry = 5,  ///< A balance inquiry or a verification.
  advice = 6,
  completion = 7,  ///< Or any other financial advice.
  reversal = 8,    ///< Or the advice of a decline.
  expiry = 9,
  import = 10,
  release = 11,  ///< Of a hold, by an operator.
  clearing = 12,
  clearing_reversal = 13,
};

enum class Status : std::uint8_t {
  none = 0,
  declined = 1,
  pending = 2,  ///< Authorized, and not yet posted.
  posted = 3,
  reversed = 4,
  expired = 5,
  closed = 6,  ///< It never involved money.
};

[[nodiscard]] std::string_view name_of(EventType type);
[[nodiscard]] std::string_view name_of(Status status);

/// Where a transaction stands. Its money is in one account, and goes one way.
struct Position {
  ledger::AccountId account;  ///< The wallet's, or suspense; none while no money is involved.
  std::int64_t pending = 0;
  std::int64_t posted = 0;
  std::int64_t cleared = 0;     ///< The part of `posted` that the network has presented.
  base::Money merchant_amount;  ///< What `pending` or `posted` stands for at the merchant.
  std::chrono::sys_seconds expires;
  base::Currency currency{};  ///< The account's.
  Status status{};
  bool credit = false;     ///< The money goes to the holder.
  bool captured = false;   ///< It has been posted, even if that was reversed since.
  bool presented = false;  ///< The same for clearing. From then on only clearing changes `posted`.
  wallets::Charge charge;  ///< On `posted` or, while that is zero, on `pending`.

  /// A pending credit is shown, but is neither held nor spendable.
  [[nodiscard]] std::int64_t held() const {
    return credit || pending == 0 ? 0 : pending + (posted == 0 ? charge.total() : 0);
  }
  [[nodiscard]] wallets::Charge posted_charge() const {
    return posted != 0 ? charge : wallets::Charge{};
  }

  static auto fields(auto& self) {
    return std::tie(self.status, self.account, self.currency, self.pending, self.merchant_amount,
                    self.expires, self.posted, self.credit, self.captured, self.charge,
                    self.cleared, self.presented);
  }
};

struct Balances {
  std::int64_t posted = 0;
  std::int64_t available = 0;
  base::Currency currency{};

  static auto fields(auto& self) { return std::tie(self.posted, self.available, self.currency); }
};

/// All that a reply needs, kept so that a repeat gets the same.
struct Answer {
  Reason reason{};
  ApprovalCode approval_code;
  std::int64_t approved = 0;          ///< Only for a partial approval: in the merchant's currency,
  std::int64_t approved_billing = 0;  ///< and in the wallet's.
  std::optional<Balances> balances;   ///< Only for a balance inquiry.

  static auto fields(auto& self) {
    return std::tie(self.reason, self.approval_code, self.approved, self.approved_billing,
                    self.balances);
  }
};

struct ReferralTag {
  static constexpr std::string_view prefix = "ask";
};
/// A question to a program's webhook. It is random, and not counted.
using ReferralId = base::Id<ReferralTag>;

enum class Ruling : std::uint8_t {
  none = 0,
  approved = 1,
  declined = 2,
  approved_by_default = 3,  ///< The webhook gave no answer in time, so its fallback applied.
  declined_by_default = 4,
};
[[nodiscard]] std::string_view name_of(Ruling ruling);

struct ProgramRuling {
  ReferralId id;
  Ruling ruling{};

  static auto fields(auto& self) { return std::tie(self.id, self.ruling); }
};

/// Which clearing record made an event.
struct ClearingMark {
  std::uint64_t record = 0;
  std::uint64_t arn = 0;  ///< A hash of the acquirer's reference, by which a reversal names it.

  static auto fields(auto& self) { return std::tie(self.record, self.arn); }
};

/// One thing that happened on a card. It is never changed: the next event carries the
/// transaction's new position.
struct CardEvent {
  static constexpr tables::Spec spec{87, "card_events", tables::Residency::log};
  EventId id;
  base::Instant at;
  CardId card;       ///< None for an unknown card. All of those share one chain.
  EventId previous;  ///< The card's event before this.
  /// The latest sender's time in all of the card's events before this; see History.
  std::uint64_t sent_before = 0;
  base::TenantId tenant;
  SourceId source;
  TransactionId follows;  ///< None if this event starts a transaction.
  EventId amends;         ///< The transaction's event before this.
  EventId original;       ///< The event that its message named.
  ledger::PostingId posting;
  std::uint32_t stranger = 0;  ///< Tells unknown cards apart, by 32 bits of the keyed hash.
  EventType type{};
  std::uint8_t hold_days = 0;         ///< Set if this event starts the expiry clock.
  bool awaits_original = false;       ///< It names a message that has not arrived.
  base::InlineString<4> last_digits;  ///< Of an unknown card.
  DeviceTokenId token;                ///< If a phone or a watch paid.
  Checks checks;
  ProgramRuling referral;
  ClearingMark clearing;
  risk::Assessment rules;
  Answer answer;
  Position position;  ///< After this event.
  Message message;    ///< Empty if none caused it. A clearing record's has no name.

  [[nodiscard]] TransactionId transaction() const {
    return follows ? follows : TransactionId{id.number};
  }

  static auto fields(auto& self) {
    return std::tie(self.at, self.card, self.previous, self.sent_before, self.tenant, self.source,
                    self.type, self.answer, self.position, self.message, self.hold_days,
                    self.follows, self.original, self.posting, self.awaits_original, self.stranger,
                    self.last_digits, self.amends, self.checks, self.token, self.referral,
                    self.rules, self.clearing);
  }
};

/// What a card's messages change: the head of its chain of events, and its counters.
struct CardActivity {
  static constexpr tables::Spec spec{88, "card_activity"};
  CardId id;
  EventId last_event;
  std::uint64_t latest_sent = 0;
  ChipCounter counter;
  ChipCounter previous_counter;  ///< Of the chip with `Card::previous_expiry`.
  std::uint8_t wrong_pins = 0;   ///< Since the last right one.
  bool is_spent = false;         ///< A single-use card has made its payment.

  static auto fields(auto& self) {
    return std::tie(self.last_event, self.latest_sent, self.counter, self.wrong_pins, self.is_spent,
                    self.previous_counter);
  }
};

/// The head of the chain that unknown cards share. Its one row has the key zero.
struct StrangerActivity {
  static constexpr tables::Spec spec{89, "stranger_activity", tables::Residency::resident, true};
  std::uint8_t id = 0;
  EventId last_event;
  std::uint64_t latest_sent = 0;

  static auto fields(auto& self) { return std::tie(self.last_event, self.latest_sent); }
};

/// A transaction's events after its first.
struct FollowUp : tables::Membership<TransactionId, EventId> {
  static constexpr tables::Spec spec{90, "follow_ups", tables::Residency::cached};
};

}  // namespace issuing
