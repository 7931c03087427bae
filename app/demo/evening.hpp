#pragma once

#include "app/demo/narrator.hpp"

// The network, the bank and the finance department.
namespace app {

/// A payment into the card float, on the same statement as the net. Empty for none.
struct FloatCredit {
  std::string reference;
  std::int64_t centavos = 0;
};

void clear_sales(Narrator& day, std::string_view story);
void pay_net(Narrator& day, const FloatCredit& credit = {});
void close_day(Narrator& day);

/// All three, for the plain cards' day.
void play_evening(Narrator& day);

}  // namespace app
