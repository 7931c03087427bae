#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

// Codes as people and spreadsheets save them. Pure. An error has no field and quotes nothing.
namespace issuing::imports {

[[nodiscard]] tl::unexpected<base::Error> malformed(std::string message);

/// Digits of a fixed width, with the zeros put back that a spreadsheet drops. Empty stays empty.
[[nodiscard]] base::Result<std::string> read_digits(std::string_view cell, std::size_t width);

/// Reads an IBM 3624 offset, which is as long as its PIN, so that lost zeros are not always plain.
/// The file's offsets, shown to `learn` in a first pass, tell whether it has kept them.
class OffsetReader {
 public:
  void learn(std::string_view cell);
  /// Empty stays empty.
  [[nodiscard]] base::Result<std::string> read(std::string_view cell,
                                               std::optional<std::size_t> pin_length) const;

 private:
  std::size_t longest_ = 0;
  bool keeps_zeros_ = false;
};

/// Any text that is not a number which a spreadsheet has mangled.
[[nodiscard]] base::Result<> check_identifier(std::string_view cell);

enum class Width {
  fixed,  ///< So digits that fall short of it have lost their leading zeros.
  variable,
};
/// An identifier of a network's message: up to `most` ASCII characters.
[[nodiscard]] base::Result<std::string> read_code(std::string_view cell, std::size_t most,
                                                  Width width);

/// False for an empty cell.
[[nodiscard]] base::Result<bool> read_yes_no(std::string_view cell);

/// Whether a column's name is a slip of the keyboard away from `known`.
[[nodiscard]] bool is_misspelling(std::string_view name, std::string_view known);

}  // namespace issuing::imports
