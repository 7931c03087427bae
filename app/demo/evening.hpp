#pragma once

#include "app/demo/narrator.hpp"

namespace app {

/// Plays the network and the bank: clears the day's sales, pays the net, and closes the day.
void play_evening(Narrator& day);

}  // namespace app
