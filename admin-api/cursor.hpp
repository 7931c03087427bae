#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"

// A place in a list, as letters that hide it and that only its own list accepts. Pure.
namespace admin_api {

inline constexpr std::size_t max_cursor_words = 64;

/// A keyed hash that differs from list to list.
using CursorMac = base::FunctionRef<std::uint64_t(std::string_view)>;

/// Takes 1 to `max_cursor_words` words.
[[nodiscard]] std::string format_cursor(const std::vector<std::uint64_t>& words, CursorMac mac);
[[nodiscard]] std::optional<std::vector<std::uint64_t>> parse_cursor(std::string_view text,
                                                                     CursorMac mac);

}  // namespace admin_api
