#pragma once

#include "chain/evm/word.hpp"

// Writes Recursive Length Prefix, the encoding of transactions. Pure.
namespace chain::rlp {

[[nodiscard]] std::string bytes(std::string_view content);
/// Without leading zero bytes, so that zero is the empty string.
[[nodiscard]] std::string number(const Word& value);
[[nodiscard]] std::string number(std::uint64_t value);
/// `items` are encoded already, one after another.
[[nodiscard]] std::string list(std::string_view items);

}  // namespace chain::rlp
