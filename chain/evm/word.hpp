#pragma once

#include <array>

namespace chain {

using Address = std::array<char, 20>;
/// A hash, or an unsigned number with its most significant byte first.
using Word = std::array<char, 32>;

}  // namespace chain
