#pragma once

#include <memory>

#include "app/sandbox/party.hpp"
#include "switch/reactor.hpp"

namespace app::sandbox {

/// The partner bank, listening at `address`. docs/partner-bank.md has its controls.
[[nodiscard]] base::Result<std::unique_ptr<Party>> open_bank(switching::Reactor& reactor,
                                                             const net::Endpoint& address,
                                                             base::Currency currency);

}  // namespace app::sandbox
