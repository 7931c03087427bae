#pragma once

#include <iosfwd>

#include "app/api_client.hpp"
#include "net/address.hpp"

namespace app {

/// A test number, of the first of the demo's cards.
inline constexpr std::string_view demo_pan = "4000000000000002";

/// Loads the sample cards through the API, plays a day's messages over TCP, and tells each in words
/// with the balances that the API then shows. Fails if an answer is not the one that it should be.
[[nodiscard]] base::Result<> play_day(ApiClient& api, const net::Endpoint& link, std::ostream& out);

}  // namespace app
