#pragma once

#include <span>

#include "clearing/item.hpp"

namespace clearing::disputes {

/// A network's ground for a chargeback.
struct Reason {
  Network network;
  std::string_view code;
  std::uint16_t days;  ///< From the presentment's settlement, to charge it back.
  std::string_view meaning;
};

[[nodiscard]] std::span<const Reason> all_reasons();
/// Null if that network has no such code. A processor takes either network's.
[[nodiscard]] const Reason* find_reason(Network network, std::string_view code);

}  // namespace clearing::disputes
