#pragma once

#include "chain/run/hub.hpp"

namespace chain {

/// It reads the state of the last final block, so the node must still have that.
[[nodiscard]] base::Result<Report> make_report(store::Store& store, ChainId chain,
                                               rpc::Client& client);

}  // namespace chain
