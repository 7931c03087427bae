#pragma once

#include <array>
#include <string_view>

namespace onboarding {

/// What a liveness challenge may ask for, as faces/moves.js judges them. Left and right are the
/// person's own. Any three include a move of the mouth or the eyes, which a flat print cannot make.
inline constexpr std::array<std::string_view, 4> liveness_moves = {"turn_left", "turn_right",
                                                                   "open_mouth", "close_eyes"};

}  // namespace onboarding
