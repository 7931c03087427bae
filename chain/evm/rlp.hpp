#pragma once

#include <vector>

#include "chain/evm/word.hpp"

// Recursive Length Prefix, the encoding of transactions. Pure.
namespace chain::rlp {

[[nodiscard]] std::string bytes(std::string_view content);
/// Without leading zero bytes, so that zero is the empty string.
[[nodiscard]] std::string number(const Word& value);
[[nodiscard]] std::string number(std::uint64_t value);
/// `items` are encoded already, one after another.
[[nodiscard]] std::string list(std::string_view items);

/// The contents of the strings and lists that follow one another in `encoded`. They point into it.
[[nodiscard]] std::optional<std::vector<std::string_view>> split(std::string_view encoded);

}  // namespace chain::rlp
