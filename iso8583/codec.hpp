#pragma once

#include <string>
#include <string_view>

#include "iso8583/dialect.hpp"
#include "iso8583/fault.hpp"
#include "iso8583/message.hpp"

// Both functions keep no state, so any thread may call them.
namespace iso8583 {

/// Replaces `message` with a copy of what `bytes` hold: one whole message, without its frame.
/// After a fault, `message` has the MTI and the fields that came before it and, past a field
/// whose only fault is a bad character, those that can still be read. Subfields and TLV are
/// not looked into: see `check_subfields`. Allocates nothing, up to `preallocated_message_bytes`.
[[nodiscard]] Parsed<> decode(const Dialect& dialect, std::string_view bytes, Message& message);

/// Appends the message to `out`, padding the short values of fixed fields. After a fault, `out` is
/// as it was. Allocates only if `out` must grow.
[[nodiscard]] Parsed<> encode(const Dialect& dialect, const Message& message, std::string& out);

}  // namespace iso8583
