#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "iso8583/dialect.hpp"
#include "iso8583/message.hpp"

namespace iso8583 {

enum class Masking : std::uint8_t { masked, revealed };

/// Stands for a value of which nothing is shown, not even the length.
inline constexpr std::string_view hidden_value = "[hidden]";

/// Its text is UTF-8 without control characters, so it is safe for a terminal, a log or JSON.
struct DisplayRow {
  std::string path;   ///< "mti", "2" or "55.9F26".
  std::string name;   ///< Empty for a tag that nothing describes.
  std::string value;  ///< Binary data is in hex.
  int depth = 0;      ///< Zero for the MTI and for fields.
};

/// The MTI, then each field followed by its subfields. Unless revealed, card numbers are masked,
/// and secret values and all that the dialect does not describe are hidden. A message that was
/// decoded only in part is fine. It allocates, so it is not for the hot path.
[[nodiscard]] std::vector<DisplayRow> describe(const Dialect& dialect, const Message& message,
                                               Masking masking = Masking::masked);

/// The rows in aligned columns, one a line.
[[nodiscard]] std::string format_table(const std::vector<DisplayRow>& rows);

}  // namespace iso8583
