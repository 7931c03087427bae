#pragma once

#include "base/result.hpp"
#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// A chain's life. A call that fails has changed nothing.
namespace chain {

struct Tables;

struct Registration {
  std::string name;
  std::uint64_t chain_id = 0;
  Address token{};
  Salt salt{};  ///< Random. It is used only the first time.
  Policy policy;
  std::uint64_t epoch = 0;  ///< The store's.
};

/// At each start. It refuses another chain id or token for a chain that has contracts, and pauses
/// one that has been restored. The cards of a chain that is not registered decline.
[[nodiscard]] base::Result<ChainId> register_chain(Tables& tables, const Registration& chain,
                                                   tables::Step& step);
[[nodiscard]] std::optional<Chain> find_chain(const tables::Reader& stored, std::string_view name);

/// Nothing if one is under way or done.
void order_deployment(Tables& tables, ChainId chain, const Blueprint& blueprint,
                      tables::Step& step);

/// Those of no known source, which an operator has made good by other means.
void acknowledge_strays(Tables& tables, ChainId chain, tables::Step& step);

/// After a restore, or a halt.
void resume(Tables& tables, ChainId chain, const Resumption& from, tables::Step& step);

}  // namespace chain
