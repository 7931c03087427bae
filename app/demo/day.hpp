#pragma once

#include <iosfwd>

#include "app/api_client.hpp"
#include "net/address.hpp"

namespace app {

/// Loads the sample cards through the API, plays a day's messages over TCP, clears and settles
/// them, and tells each step in words with the balances that the API then shows. Fails if an answer
/// is not the one that it should be.
[[nodiscard]] base::Result<> play_day(ApiClient& api, const net::Endpoint& link, std::ostream& out);

}  // namespace app
