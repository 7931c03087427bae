#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hsm::calculator {

/// Works out one line of `holdfast hsm calc`: a JSON object with an `op` and its inputs. Members
/// that the op does not use are ignored. An error never repeats a value.
[[nodiscard]] base::Result<std::string> calculate(std::string_view line);

}  // namespace hsm::calculator
