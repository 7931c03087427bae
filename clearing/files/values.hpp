#pragma once

#include "clearing/files/reader.hpp"
#include "iso8583/format.hpp"

// What the formats have in common.
namespace clearing::files {

/// As `substr`, but empty past the end.
[[nodiscard]] constexpr std::string_view slice(std::string_view text, std::size_t start,
                                               std::size_t size = std::string_view::npos) {
  return text.substr(std::min(start, text.size()), size);
}

/// Without padding, and empty if it is only zeros: an id as the switch stores it.
[[nodiscard]] std::string_view significant(std::string_view text);

[[nodiscard]] iso8583::Encoding wire_encoding(TextEncoding encoding);
/// Appends the bytes as Latin-1.
void append_latin1(std::string& out, std::string_view bytes, TextEncoding encoding);
[[nodiscard]] std::string_view title_of(TextEncoding encoding);

/// Such as "record 7, offset 2817, field 4". The field may be empty.
[[nodiscard]] base::Error error_at(std::uint64_t record, std::uint64_t offset,
                                   std::string_view field, std::string message);

/// The first is of this century. The others take the year that puts them nearest to `near`.
[[nodiscard]] std::optional<base::Date> read_yymmdd(std::string_view text);
[[nodiscard]] std::optional<base::Date> read_mmdd(std::string_view text, base::Date near);
[[nodiscard]] std::optional<base::Date> read_yddd(std::string_view text, base::Date near);
[[nodiscard]] std::optional<base::Date> read_yyddd(std::string_view text);
[[nodiscard]] std::optional<std::chrono::seconds> read_hhmmss(std::string_view text);

/// Three digits, which this build may not know.
[[nodiscard]] std::optional<base::Currency> read_currency_number(std::string_view text);

/// Whether the network pays us for a record about a sale.
[[nodiscard]] bool pays_us(const Facts& facts);

/// The first two digits of ISO 8583:1987's field 22.
[[nodiscard]] issuing::EntryMode entry_mode_of_digits(std::string_view digits);

/// Names merchants. It keeps a buffer and the last country, so that most records cost no search.
class MerchantNamer {
 public:
  /// Joins the name and its place, and masks any card number in them.
  void name(issuing::Message& sale, std::string_view name, std::string_view city,
            std::string_view country);

 private:
  std::string text_;
  std::string last_code_;
  base::Country last_country_{};
};

}  // namespace clearing::files
