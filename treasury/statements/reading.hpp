#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/amount.hpp"
#include "base/date_order.hpp"
#include "base/time.hpp"

// A bank's statements as its file gives them. Reading is pure, and any thread may do it.
namespace treasury::statements {

inline constexpr std::size_t max_file_bytes = std::size_t{128} << 20U;
inline constexpr std::size_t max_file_entries = 1'000'000;
inline constexpr std::size_t max_file_statements = 10'000;

/// The numbers are stored, here and below.
enum class Format : std::uint8_t { none = 0, mt940 = 1, camt053 = 2, csv = 3 };
[[nodiscard]] std::string_view name_of(Format format);

/// What the bank's transaction code says of an entry.
enum class Nature : std::uint8_t { payment = 0, charge = 1, interest = 2 };

struct Entry {
  base::Date booked;
  base::Date value;
  std::int64_t amount = 0;  ///< Positive for a credit.
  std::string currency;
  std::string text;
  std::string searched;  ///< All that may carry one of our references, with a space at each wrap.
  std::string bank_reference;
  std::string party;  ///< The payer of a credit, or the payee of a debit.
  std::string party_account;
  Nature nature{};
  bool is_reversal = false;
  std::vector<Entry> parts;  ///< A batch's transactions, if they add up to it.
};

struct Balance {
  std::int64_t amount = 0;
  /// Letters, as old statements have currencies that ISO 4217 has withdrawn. A CSV file may have
  /// none. Both kinds are read with two decimals.
  std::string currency;
  base::Date date;
};

struct Statement {
  Format format{};
  std::string account;  ///< A CSV file may have none.
  std::string number;   ///< The bank's name for it.
  Balance opening;
  Balance closing;
  std::vector<Entry> entries;  ///< Booked ones, oldest first.
  std::string flaw;            ///< A page that is missing, or a running balance that is wrong.
};

/// What a CSV file may leave open.
struct Hints {
  base::Currency currency{};
  base::DecimalMark decimal_mark{};
  base::DateOrder date_order{};
};

/// Tells the format from the content, and joins a statement's pages. An error's field is the line
/// or the element, and it quotes nothing.
[[nodiscard]] base::Result<std::vector<Statement>> read_statements(std::string_view bytes,
                                                                   const Hints& hints = {});

/// Fails, with the cause, unless the opening balance and the entries give the closing balance.
[[nodiscard]] base::Result<> check_sum(const Statement& statement);

/// In major units, such as "-1250.00".
[[nodiscard]] std::string format_amount(std::int64_t amount, std::string_view currency);

}  // namespace treasury::statements
