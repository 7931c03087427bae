#pragma once

#include "treasury/statements/reading.hpp"

// Each format's reader, and what they share.
namespace treasury::statements {

/// A statement, or a part of one that a bank has spread over several messages.
struct Sheet {
  Statement statement;
  bool continues = false;     ///< Its opening balance is an intermediate one.
  bool is_continued = false;  ///< Its closing balance is.
};
using Sheets = std::vector<Sheet>;

[[nodiscard]] bool looks_like_mt940(std::string_view text);
[[nodiscard]] base::Result<Sheets> read_mt940(std::string_view text);
[[nodiscard]] base::Result<Sheets> read_camt053(std::string_view bytes);
[[nodiscard]] base::Result<Sheets> read_csv(std::string_view text, const Hints& hints);

[[nodiscard]] tl::unexpected<base::Error> unreadable(std::string place, std::string cause);
[[nodiscard]] tl::unexpected<base::Error> too_many_entries();

/// Digits with at most one decimal mark, and no sign. An error has no field.
[[nodiscard]] base::Result<std::int64_t> read_decimal(std::string_view text,
                                                      std::string_view currency);
/// Printable, trimmed, and with one space for each run of blanks.
[[nodiscard]] std::string tidy(std::string_view text);
/// Of SWIFT's, ISO 20022's or a spreadsheet's transaction code.
[[nodiscard]] Nature nature_of(std::string_view code);

}  // namespace treasury::statements
