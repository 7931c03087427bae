#pragma once

#include "treasury/payments/bills.hpp"
#include "treasury/payments/nets.hpp"
#include "treasury/payments/payments.hpp"
#include "treasury/statements/reading.hpp"
#include "treasury/statements/references.hpp"

namespace treasury::statements {

struct StatementTag {
  static constexpr std::string_view prefix = "stmt";
};
using StatementId = base::Id<StatementTag>;

struct LineTag {
  static constexpr std::string_view prefix = "line";
};
using LineId = base::Id<LineTag>;

struct PostedStatement {
  static constexpr tables::Spec spec{120, "statements", tables::Residency::cached};
  StatementId id;
  base::TenantId tenant;
  base::Currency currency{};
  Format format{};
  std::string number;
  std::int64_t opening = 0;
  std::int64_t closing = 0;
  base::Date first_day;
  base::Date closing_day;
  std::uint64_t known = 0;  ///< Its entries that earlier statements had.
  std::uint64_t lines = 0;  ///< The others, and any line for its opening balance or a gap.
  std::uint64_t lines_posted = 0;
  std::uint64_t lines_suspended = 0;  ///< When they were posted.
  LineId last_line;                   ///< Its lines are this and those just before it.
  base::Instant created;
  std::uint32_t float_number = 0;

  [[nodiscard]] PoolKey pool() const { return {tenant, currency, float_number}; }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.currency, self.format, self.number, self.opening,
                    self.closing, self.first_day, self.closing_day, self.known, self.lines,
                    self.lines_posted, self.lines_suspended, self.last_line, self.created,
                    self.float_number);
  }
};

/// The numbers are stored, here and below.
enum class Origin : std::uint8_t {
  entry = 0,
  imported_funds = 1,   ///< The part of the first opening balance that funds imported balances.
  opening_balance = 2,  ///< The rest of it.
  gap = 3,              ///< The net of statements that were never imported.
};
[[nodiscard]] std::string_view name_of(Origin origin);

/// All that a line is recognized and matched by. None of it is personal.
struct Facts {
  base::Date booked;
  base::Date value;
  std::int64_t amount = 0;  ///< Positive for a credit.
  References references;
  std::uint64_t bank_reference = 0;  ///< A keyed hash, or zero for none.
  Format format{};
  Nature nature{};
  bool is_reversal = false;
  Origin origin{};

  static auto fields(auto& self) {
    return std::tie(self.booked, self.value, self.amount, self.references, self.bank_reference,
                    self.format, self.nature, self.is_reversal, self.origin);
  }
};

/// Stored only sealed, and with card numbers masked.
struct Narrative {
  std::string text;
  std::string bank_reference;
  std::string party;
  std::string party_account;

  static auto fields(auto& self) {
    return std::tie(self.text, self.bank_reference, self.party, self.party_account);
  }
};

enum class Match : std::uint8_t {
  nothing = 0,  ///< Its amount is zero.
  suspense = 1,
  deposit = 2,
  expected_credit = 3,
  payment = 4,
  returned_payment = 5,
  recall = 6,
  recalled = 7,  ///< A later line took it back.
  account = 8,
  sent_back = 9,
  settlement = 10,
  float_top_up = 11,
  collection = 12,
};
[[nodiscard]] std::string_view name_of(Match match);

/// Why a line is in suspense.
enum class Cause : std::uint8_t {
  none = 0,
  no_reference = 1,
  several_references = 2,
  unknown_reference = 3,
  wrong_amount = 4,
  wrong_status = 5,
  no_channel = 6,
  empty_source = 7,
  limit = 8,
  wallet_blocked = 9,
  wallet_closed = 10,
  no_deposit = 11,
  refused = 12,
  opening_balance = 13,
  gap = 14,
  return_failed = 15,
};
[[nodiscard]] std::string_view name_of(Cause cause);

/// What became of a line.
struct Result {
  Match match{};
  Cause cause{};
  std::string detail;         ///< The cause in words.
  ledger::AccountId account;  ///< A wallet's, or the system account that it went to.
  ledger::Role role{};        ///< That account's.
  wallets::TransferId transfer;
  PaymentId payment;
  CreditId credit;
  LineId other_line;  ///< Of a recall and its deposit, each names the other.
  NetId net;
  BillId bill;

  static auto fields(auto& self) {
    return std::tie(self.match, self.cause, self.detail, self.account, self.transfer, self.payment,
                    self.credit, self.other_line, self.role, self.net, self.bill);
  }
};

/// One movement of a pool. However many statements show it, it has one row.
struct Line {
  static constexpr tables::Spec spec{121, "statement_lines", tables::Residency::cached};
  LineId id;
  base::TenantId tenant;
  base::Currency currency{};
  StatementId statement;
  LineId previous;           ///< In its pool.
  std::int64_t balance = 0;  ///< The bank's, after it.
  base::Date latest_day;     ///< Of this line and all before it, since a bank may backdate one.
  Facts facts;
  hsm::Sealed narrative;
  Result result;
  base::Instant created;
  base::Instant updated;
  std::uint32_t float_number = 0;

  [[nodiscard]] PoolKey pool() const { return {tenant, currency, float_number}; }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.currency, self.statement, self.previous, self.balance,
                    self.latest_day, self.facts, self.narrative, self.result, self.created,
                    self.updated, self.float_number);
  }
};

/// How far a pool's statements have come.
struct PoolHead {
  static constexpr tables::Spec spec{122, "pool_heads"};
  PoolKey id;
  StatementId statement;
  LineId last_line;
  std::int64_t balance = 0;
  base::Date first_day;  ///< What the bank booked before it is in the first opening balance.
  base::Date closing_day;
  base::Date latest_day;

  static auto fields(auto& self) {
    return std::tie(self.statement, self.last_line, self.balance, self.first_day, self.closing_day,
                    self.latest_day);
  }
};

/// Lists the lines that are in suspense.
struct OpenItem {
  static constexpr tables::Spec spec{123, "suspense_items", tables::Residency::cached};

  struct Key {
    LineId line;

    static auto fields(auto& self) { return std::tie(self.line); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Credit lines that a recall would find, oldest first.
struct AlikeCredits {
  static constexpr tables::Spec spec{124, "alike_credits", tables::Residency::cached};
  static constexpr std::size_t max_lines = 16;

  struct Key {
    base::TenantId tenant;
    base::Currency currency{};
    std::int64_t amount = 0;
    std::uint64_t wallet = 0;  ///< Either this or the next.
    std::uint64_t bank_reference = 0;

    static auto fields(auto& self) {
      return std::tie(self.tenant, self.currency, self.amount, self.wallet, self.bank_reference);
    }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::vector<LineId> lines;

  static auto fields(auto& self) { return std::tie(self.lines); }
};

/// The line whose money a payment gives back to its payer.
struct SentBack {
  static constexpr tables::Spec spec{125, "lines_sent_back", tables::Residency::cached};

  struct Key {
    PaymentId payment;

    static auto fields(auto& self) { return std::tie(self.payment); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  LineId line;

  static auto fields(auto& self) { return std::tie(self.line); }
};

struct Tables {
  Tables(tables::Catalog& catalog, PaymentTables& pool_payments);
  ~Tables();

  PaymentTables& payments;
  wallets::Tables& wallets;
  tables::Table<PostedStatement> statements;
  tables::Table<Line> lines;
  tables::Table<PoolHead> heads;
  tables::Table<OpenItem> open_items;
  tables::Table<AlikeCredits> alike_credits;
  tables::Table<SentBack> sent_back;
};

[[nodiscard]] hsm::Sealed seal(const hsm::Keyring& keys, const Narrative& narrative);
[[nodiscard]] base::Result<Narrative> narrative_of(const hsm::Keyring& keys, const Line& line);

/// Checks each pool's chain of lines, its account against the bank's balance, and the open items.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace treasury::statements
