#pragma once

#include "chain/funding/watching.hpp"
#include "chain/run/hub.hpp"

namespace chain {

/// The token's answer for each account, after that block.
[[nodiscard]] base::Result<std::vector<std::int64_t>> token_balances(
    rpc::Client& client, const Address& token, std::span<const Address> accounts,
    const Word& block);

/// Keeps Source::reported up to date, on the watcher's thread. A maker's wallet is handed on to the
/// maker lane.
class Balances {
 public:
  explicit Balances(Hub& hub) : hub_(hub) {}

  /// Marks the sources that a log names.
  void touch(const tables::Reader& stored, const Log& log);
  /// Asks for some of the marked ones, and of those that have never had a balance.
  [[nodiscard]] base::Result<> refresh(rpc::Client& client, const Word& block);

 private:
  void mark(const Source& source);
  void sweep(const tables::Reader& stored);

  Hub& hub_;
  Backlog marked_;
  SourceId swept_;  ///< The last that has been looked at.
};

}  // namespace chain
