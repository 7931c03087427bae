#pragma once

#include "chain/evm/word.hpp"

namespace chain {

/// Ethereum's hash. SHA3-256 pads differently, and gives other values.
[[nodiscard]] Word keccak256(std::string_view bytes);

}  // namespace chain
