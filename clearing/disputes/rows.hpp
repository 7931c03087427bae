#pragma once

#include "clearing/files/options.hpp"
#include "clearing/record.hpp"
#include "wallets/transfer.hpp"

// A holder's claim against a presentment; docs/disputes.md tells its life. Amounts are in the
// wallet's currency. The enums' numbers are stored.
namespace clearing::disputes {

enum class Status : std::uint8_t {
  none = 0,
  opened = 1,  ///< Its chargeback waits to be sent.
  chargeback_sent = 2,
  charged_back = 3,
  chargeback_reversed = 4,
  second_presented = 5,
  arbitration = 6,
  won = 7,  ///< This and those below are closed.
  lost = 8,
  written_off = 9,
  withdrawn = 10,
};
[[nodiscard]] std::string_view name_of(Status status);

struct EventTag {
  static constexpr std::string_view prefix = "dse";
};
using EventId = base::Id<EventTag>;

struct EvidenceTag {
  static constexpr std::string_view prefix = "evd";
};
using EvidenceId = base::Id<EvidenceTag>;

struct OutgoingTag {
  static constexpr std::string_view prefix = "cbf";
};
using OutgoingId = base::Id<OutgoingTag>;

/// What may tie a later record to a sale. Each is a hash, and zero if the sale did not give it.
struct Clues {
  std::uint64_t arn = 0;
  std::uint64_t trace_id = 0;
  std::uint64_t reference = 0;
  std::uint64_t merchant_id = 0;
  std::uint64_t merchant_name = 0;

  static auto fields(auto& self) {
    return std::tie(self.arn, self.trace_id, self.reference, self.merchant_id, self.merchant_name);
  }
};

/// What a case's transfers have moved, net of those that went back.
struct Moved {
  std::int64_t credited = 0;  ///< To the holder.
  std::int64_t loss = 0;      ///< From `dispute_losses`.
  std::int64_t surplus = 0;   ///< To `dispute_suspense`: repaid, and not the holder's.
  std::int64_t exchange = 0;  ///< To `exchange_result`.

  static auto fields(auto& self) {
    return std::tie(self.credited, self.loss, self.surplus, self.exchange);
  }
};

struct Dispute {
  static constexpr tables::Spec spec{190, "disputes", tables::Residency::cached};
  DisputeId id;
  base::TenantId tenant;
  issuing::CardId card;
  ledger::AccountId wallet;
  issuing::TransactionId transaction;
  RecordId record;  ///< The presentment.
  Clues clues;
  Network network{};
  base::Currency currency{};
  Status status{};
  base::InlineString<4> reason;
  base::InlineString<10> reference;  ///< The chargeback's.
  std::int64_t amount = 0;
  base::Money merchant_amount;  ///< The same part of what the merchant charged.
  bool is_converted = false;    ///< The presentment had more than one currency.

  // The holder is due `granted` less `refunded`, and never more than `ceiling`.
  std::int64_t granted = 0;
  std::int64_t ceiling = 0;
  std::int64_t refunded = 0;  ///< By the merchant, with a refund or a reversal.

  // The network's records, net of their reversals, at the presentment's rate.
  std::int64_t charged_back = 0;
  std::int64_t represented = 0;
  std::int64_t arbitrated = 0;
  Moved moved;

  std::int64_t sent_amount = 0;  ///< Zero until its chargeback is sent.
  OutgoingId file;               ///< None if that went by hand.
  bool goes_by_file = false;
  bool is_escalated = false;
  bool owes_reversal = false;  ///< It was withdrawn after a file had taken its chargeback.
  bool has_documents = false;
  base::Date status_due;  ///< The last day for the step that its status waits for, if any.
  base::Date credit_due;
  std::vector<EvidenceId> evidence;
  EventId last_event;
  base::Instant opened;
  base::Instant closed;
  std::int64_t unrewarded = 0;  ///< The part whose cashback or points have been taken back.
  std::int64_t reward_taken = 0;
  /// Refunds that had not cleared when it was opened, and were said to be for something else.
  std::vector<issuing::TransactionId> disregarded;

  [[nodiscard]] bool is_open() const { return status < Status::won; }
  /// What the merchant has not given back.
  [[nodiscard]] std::int64_t claim() const { return amount - refunded; }
  [[nodiscard]] std::int64_t due_to_holder() const {
    return std::clamp<std::int64_t>(granted - refunded, 0, ceiling);
  }
  [[nodiscard]] std::int64_t recovered() const { return charged_back - represented + arbitrated; }
  /// What its chargeback was for or, until that is sent, the whole amount.
  [[nodiscard]] std::int64_t sent_or_whole() const {
    return sent_amount > 0 ? sent_amount : amount;
  }
  /// Its part of the account `disputes`.
  [[nodiscard]] std::int64_t balance() const {
    return recovered() - moved.credited + moved.loss - moved.surplus;
  }
  /// How much of its presentment no other case may claim.
  [[nodiscard]] std::int64_t taken() const {
    return is_open() ? amount : moved.credited + refunded;
  }
  [[nodiscard]] bool waits_for_file() const {
    return owes_reversal || (status == Status::opened && claim() > 0 && goes_by_file);
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.card, self.wallet, self.transaction, self.record, self.clues,
                    self.network, self.currency, self.status, self.reason, self.reference,
                    self.amount, self.merchant_amount, self.is_converted, self.granted,
                    self.ceiling, self.refunded, self.charged_back, self.represented,
                    self.arbitrated, self.moved, self.sent_amount, self.file, self.is_escalated,
                    self.owes_reversal, self.has_documents, self.status_due, self.credit_due,
                    self.evidence, self.last_event, self.opened, self.closed, self.unrewarded,
                    self.reward_taken, self.goes_by_file, self.disregarded);
  }
};

enum class EventType : std::uint8_t {
  none = 0,
  opened = 1,
  evidence_added = 2,
  credited = 3,
  chargeback_sent = 4,
  requeued = 5,
  charged_back = 6,
  chargeback_reversed = 7,
  second_presented = 8,
  second_presentment_reversed = 9,
  escalated = 10,
  arbitration_charged_back = 11,
  refunded = 12,
  refund_undone = 13,
  record_waiting = 14,  ///< One has come that only an operator may attach.
  reopened = 15,
  won = 16,
  lost = 17,
  written_off = 18,
  withdrawn = 19,
  reversal_sent = 20,
};
[[nodiscard]] std::string_view name_of(EventType type);

/// One line of a case's history. It is never changed.
struct Event {
  static constexpr tables::Spec spec{191, "dispute_events", tables::Residency::log};
  EventId id;
  base::Instant at;
  base::TenantId tenant;
  DisputeId dispute;
  EventId previous;
  EventType type{};
  std::int64_t amount = 0;
  RecordId record;
  OutgoingId file;
  std::string note;
  Status status{};            ///< After it,
  std::int64_t credited = 0;  ///< as is this.
  std::vector<wallets::TransferId> transfers;

  static auto fields(auto& self) {
    return std::tie(self.at, self.tenant, self.dispute, self.previous, self.type, self.status,
                    self.amount, self.record, self.credited, self.transfers, self.file, self.note);
  }
};

using tables::About;

/// All of a card's cases, oldest first. A card with none has no row.
struct CardCases {
  static constexpr tables::Spec spec{192, "card_disputes"};

  struct Entry {
    DisputeId dispute;
    RecordId record;

    static auto fields(auto& self) { return std::tie(self.dispute, self.record); }
  };

  About<issuing::CardId> id;
  std::vector<Entry> cases;

  static auto fields(auto& self) { return std::tie(self.cases); }
};

/// By `Clues::arn`, oldest first.
struct ArnCases {
  static constexpr tables::Spec spec{193, "arn_disputes", tables::Residency::cached};
  std::uint64_t id = 0;
  std::vector<DisputeId> cases;

  static auto fields(auto& self) { return std::tie(self.cases); }
};

enum class List : std::uint8_t { none = 0, open = 1, waiting_for_file = 2 };

struct Listed : tables::Membership<List, DisputeId> {
  static constexpr tables::Spec spec{194, "listed_disputes", tables::Residency::cached};
};

/// How a merchant's refund or reversal is counted against cases.
struct Offset {
  static constexpr tables::Spec spec{195, "dispute_offsets", tables::Residency::cached};

  struct Share {
    DisputeId dispute;
    std::int64_t amount = 0;

    static auto fields(auto& self) { return std::tie(self.dispute, self.amount); }
  };

  About<RecordId> id;
  std::int64_t standing = 0;  ///< Its amount, less what has been reversed.
  std::vector<Share> shares;
  bool is_detached = false;  ///< An operator has said that it is for something else.

  /// What no case has counted.
  [[nodiscard]] std::int64_t loose() const {
    std::int64_t left = standing;
    for (const Share& share : shares) left -= share.amount;
    return left;
  }

  static auto fields(auto& self) { return std::tie(self.standing, self.shares, self.is_detached); }
};

enum class Medium : std::uint8_t { note = 0, text = 1, pdf = 2, png = 3, jpeg = 4 };
[[nodiscard]] std::string_view name_of(Medium medium);

struct Evidence {
  static constexpr tables::Spec spec{196, "dispute_evidence", tables::Residency::cached};
  EvidenceId id;
  base::TenantId tenant;
  DisputeId dispute;
  base::Instant at;
  Medium medium{};
  std::uint64_t bytes = 0;
  hsm::Sealed caption;  ///< A note, or a document's name.
  hsm::Sealed content;  ///< Of a document.

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.dispute, self.at, self.medium, self.bytes, self.caption,
                    self.content);
  }
};

/// How an outgoing file is headed and laid out.
struct Envelope {
  std::uint64_t member = 0;  ///< Our id at the network.
  std::uint32_t sequence = 0;
  TextEncoding encoding{};
  Framing framing{};
  bool is_test = false;

  static auto fields(auto& self) {
    return std::tie(self.member, self.sequence, self.encoding, self.framing, self.is_test);
  }
};

/// With rows that never change, it says all that its file does. It is the platform's.
struct OutgoingFile {
  static constexpr tables::Spec spec{197, "chargeback_files", tables::Residency::cached};

  struct Line {
    DisputeId dispute;
    std::int64_t amount = 0;
    base::InlineString<10> reference;
    bool has_documents = false;
    base::Date reverses;  ///< The date of the file with the chargeback that it takes back.

    static auto fields(auto& self) {
      return std::tie(self.dispute, self.amount, self.reference, self.has_documents, self.reverses);
    }
  };

  OutgoingId id;
  base::Instant created;
  Envelope envelope;
  std::vector<Line> lines;

  static auto fields(auto& self) { return std::tie(self.created, self.envelope, self.lines); }
};

/// A tenant's days for each step. What it leaves empty is as usual; see deadlines.hpp.
struct Periods {
  static constexpr tables::Spec spec{198, "dispute_periods"};
  About<base::TenantId> id;
  std::optional<std::uint16_t> chargeback;
  std::optional<std::uint16_t> second_presentment;
  std::optional<std::uint16_t> answer;
  std::optional<std::uint16_t> provisional_credit;  ///< Monday to Friday. Zero is no deadline.
  std::optional<std::uint16_t> refund;

  static auto fields(auto& self) {
    return std::tie(self.chargeback, self.second_presentment, self.answer, self.provisional_credit,
                    self.refund);
  }
};

struct Tables {
  explicit Tables(tables::Catalog& catalog);
  ~Tables();

  tables::Table<Dispute> disputes;
  tables::Table<Event> events;
  tables::Table<CardCases> by_card;
  tables::Table<ArnCases> by_arn;
  tables::Table<Listed> lists;
  tables::Table<Offset> offsets;
  tables::Table<Evidence> evidence;
  tables::Table<OutgoingFile> files;
  tables::Table<Periods> periods;
};

}  // namespace clearing::disputes
