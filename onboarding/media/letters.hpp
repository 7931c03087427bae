#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace onboarding {

/// The UTF-8 of each character. The results point into `text`.
[[nodiscard]] std::vector<std::string_view> characters_of(std::string_view text);

/// Valid UTF-8 in which Latin letters have lost their accents and kept their case, typographic
/// quotes and dashes are ASCII, and words are parted by one space. Other scripts stay as they are.
[[nodiscard]] std::string without_accents(std::string_view text);

/// Valid UTF-8 on one line, trimmed, with one space for each run of ASCII white space.
[[nodiscard]] std::string single_spaced(std::string_view text);

}  // namespace onboarding
