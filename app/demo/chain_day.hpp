#pragma once

#include "app/api_client.hpp"
#include "app/demo/chain_stage.hpp"

namespace app {

/// As `play_day`, for cards that draw on USDC: it deploys the contracts, and plays each strategy
/// from enrolment to the offramp's payment.
[[nodiscard]] base::Result<> play_chain_day(ApiClient& api, const net::Endpoint& link,
                                            ChainStage& stage, std::ostream& out);

}  // namespace app
