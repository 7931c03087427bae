#pragma once

#include <cstdint>
#include <string_view>

#include "base/currency.hpp"
#include "base/result.hpp"

namespace base {

enum class DecimalMark { unknown, point, comma };

/// Reads amounts in major units as people write them; docs/csv.md lists the forms.
///
/// 1.234 and 1,234 may each be a thousand or a little over one. They are read only if the mark was
/// stated, or if the other amounts of the file, shown to `learn` in a first pass, agree on one.
class AmountReader {
 public:
  /// An amount that contradicts a stated mark is an error.
  explicit AmountReader(DecimalMark stated = DecimalMark::unknown) : stated_(stated) {}

  /// Ignores text that is not an amount.
  void learn(std::string_view text);

  /// The exact minor units, which may be negative, up to `max_amount` in size. An error has no
  /// field, and never quotes the text.
  [[nodiscard]] Result<std::int64_t> read(std::string_view text, Currency currency) const;

 private:
  [[nodiscard]] Result<DecimalMark> settle(DecimalMark shown, bool ambiguous) const;

  DecimalMark stated_;
  bool saw_point_ = false;
  bool saw_comma_ = false;
};

}  // namespace base
