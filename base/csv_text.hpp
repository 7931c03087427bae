#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/csv_error.hpp"
#include "base/result.hpp"

// The characters of a file that a person or a spreadsheet saved.
namespace base {

struct DecodedText {
  std::string_view utf8;  ///< Points into the file's bytes if they were UTF-8, else into `storage`.
  std::shared_ptr<const std::string> storage;
};

/// Starts the cause with which `decode_text` refuses binary data.
inline constexpr std::string_view binary_file_cause = "the file is binary, not text";

/// Tells UTF-8, UTF-16, UTF-32 and Windows-1252 from the content, and drops the byte order mark
/// and a final Ctrl-Z. Refuses workbooks, archives, binary data and other or mixed encodings.
[[nodiscard]] Result<DecodedText, CsvError> decode_text(std::string_view bytes);

/// The size in bytes of the blank that starts UTF-8 text, or 0. Blanks are ASCII white space, the
/// no-break and thin spaces, and invisible marks.
[[nodiscard]] std::size_t leading_blank_size(std::string_view text);
[[nodiscard]] std::string_view trim_blanks(std::string_view text);

/// What is left of a column's name without case, accents, blanks and separating punctuation.
[[nodiscard]] std::string column_key(std::string_view name);

}  // namespace base
