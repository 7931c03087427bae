#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "iso8583/describe.hpp"
#include "iso8583/fault.hpp"

// Messages as lines of hex or JSON.
namespace app {

/// Why a line is not a message. It holds nothing of the line's content.
struct LineError {
  std::string field;  ///< As a Fault names it, or "input" or "frame".
  std::size_t offset = 0;
  std::string kind;
  std::string message;

  [[nodiscard]] static LineError of(const iso8583::Fault& fault);
  [[nodiscard]] std::string json() const;
};

template <class T = void>
using LineResult = base::Result<T, LineError>;

/// Takes either case, and blanks between bytes.
[[nodiscard]] LineResult<std::string> bytes_from_hex(std::string_view line);

/// Takes {"mti", "fields"}, and ignores other keys.
[[nodiscard]] LineResult<iso8583::Message> message_from_json(const iso8583::Dialect& dialect,
                                                             std::string_view line);

/// Revealed, it is what `message_from_json` reads back exactly.
[[nodiscard]] std::string message_to_json(const iso8583::Dialect& dialect,
                                          const iso8583::Message& message,
                                          iso8583::Masking masking);

}  // namespace app
