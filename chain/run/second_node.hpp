#pragma once

#include "chain/run/hub.hpp"

namespace chain {

/// For logs that `client` has just had. It fails unless a second node has those by which a card
/// could spend `second_node_from` or more: escrow holds, and deposits into our vaults and Safes.
[[nodiscard]] base::Result<> ask_second_node(const Hub& hub, rpc::Client& client,
                                             const Chain& chain, std::span<const rpc::Log> logs);

}  // namespace chain
