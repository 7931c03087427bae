#pragma once

#include <initializer_list>
#include <string_view>

namespace base {

/// For an enum that is numbered from zero with no gap. A stored row may have a later release's
/// number, which is "unknown".
template <class Enum>
[[nodiscard]] constexpr std::string_view name_among(std::initializer_list<std::string_view> names,
                                                    Enum value) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names.begin()[number] : "unknown";
}

}  // namespace base
