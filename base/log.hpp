#pragma once

#include <fmt/core.h>

#include <string_view>

// One line on standard error for each call, from any thread. Control characters are replaced, and
// whatever looks like a card number is masked, as a last line of defence.
namespace base::log {

enum class Level { info, warning, error };

void write(Level level, std::string_view line);
/// Drops lines below `least`.
void set_level(Level least);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace base::log
