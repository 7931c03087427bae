#pragma once

#include <memory>

#include "app/sandbox/party.hpp"
#include "chain/evm/word.hpp"
#include "chain/rpc/endpoints.hpp"
#include "switch/reactor.hpp"

namespace app::sandbox {

struct MakerChain {
  chain::rpc::Url rpc;
  std::uint64_t chain_id = 0;
  chain::Address token{};
};

struct OpenedMaker {
  std::unique_ptr<Party> party;
  chain::Address cosigner{};
};

/// A wallet's maker with a new key. It waits for its node on the parties' thread, which keeps its
/// holds and its signatures in order. docs/wallet-makers.md has its routes.
[[nodiscard]] base::Result<OpenedMaker> open_maker(switching::Reactor& reactor,
                                                   const MakerChain& on);

}  // namespace app::sandbox
