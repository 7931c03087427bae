#pragma once

#include "ledger/rows.hpp"

// Business days that have been closed. The tenant none is the platform, which has books too.
namespace clearing::settlement {

/// The numbers are stored.
enum class Lack : std::uint8_t {
  none = 0,
  unfinished_file = 1,
  sequence_gap = 2,
  difference = 3,
  no_file = 4,
  no_position = 5,
  unpaid = 6,
  open_exceptions = 7,
  no_statement = 8,
  suspense = 9,
  earlier_day_open = 10,
  earlier_difference = 11,
  inbox = 12,
};
[[nodiscard]] std::string_view name_of(Lack lack);

/// The others are usual on the evening of a day, and leave its books true.
[[nodiscard]] constexpr bool stops_close(Lack lack) {
  return lack >= Lack::unfinished_file && lack <= Lack::difference;
}

struct Missing {
  Lack lack{};
  base::TenantId tenant;
  std::string detail;

  static auto fields(auto& self) { return std::tie(self.lack, self.tenant, self.detail); }
};

/// All of a tenant's accounts of one role and currency, over one business date.
struct DayLine {
  base::Currency currency{};
  ledger::Role role{};
  std::int64_t debits = 0;
  std::int64_t credits = 0;
  std::int64_t closing = 0;  ///< Positive for a credit balance.

  [[nodiscard]] std::int64_t opening() const { return closing - credits + debits; }

  static auto fields(auto& self) {
    return std::tie(self.currency, self.role, self.debits, self.credits, self.closing);
  }
  friend bool operator==(const DayLine&, const DayLine&) = default;
};

/// It is never changed.
struct ClosedDay {
  static constexpr tables::Spec spec{173, "closed_days", tables::Residency::cached};

  struct Key {
    base::TenantId tenant;
    base::Date date;

    static auto fields(auto& self) { return std::tie(self.tenant, self.date); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  base::Instant closed;
  std::vector<DayLine> lines;  ///< By currency and role.
  std::vector<Missing> missing;

  static auto fields(auto& self) { return std::tie(self.closed, self.lines, self.missing); }
};

/// What a tenant's general ledger calls the accounts of a role.
struct LedgerCode {
  ledger::Role role{};
  base::Currency currency{};  ///< None for every currency that has no code of its own.
  std::string code;

  static auto fields(auto& self) { return std::tie(self.role, self.currency, self.code); }
};

struct LedgerCodes {
  static constexpr tables::Spec spec{174, "ledger_codes"};
  static constexpr std::size_t max_codes = 500;
  static constexpr std::size_t max_code_bytes = 64;

  struct Key {
    base::TenantId tenant;

    static auto fields(auto& self) { return std::tie(self.tenant); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::vector<LedgerCode> codes;

  static auto fields(auto& self) { return std::tie(self.codes); }
};

}  // namespace clearing::settlement
