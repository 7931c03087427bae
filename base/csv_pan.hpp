#pragma once

#include <string_view>

#include "base/pan.hpp"
#include "base/result.hpp"

namespace base {

/// Reads a card number whose groups may be set apart by blanks or dashes, and checks its check
/// digit. An error says what a spreadsheet or a person did to it, has no field and quotes nothing.
[[nodiscard]] Result<Pan> read_pan_cell(std::string_view cell);

}  // namespace base
