#pragma once

#include <string_view>

namespace app {

[[nodiscard]] std::string_view version();

}  // namespace app
