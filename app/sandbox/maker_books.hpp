#pragma once

#include <map>
#include <set>

#include "chain/evm/safe_transaction.hpp"

namespace app::sandbox {

/// What a wallet's maker has promised of one Safe's USDC. Pure.
class MakerBooks {
 public:
  /// Both as of one block.
  struct OnChain {
    std::int64_t balance = 0;
    std::uint64_t nonce = 0;
  };

  /// It is negative while a payment has been collected and its hold is not yet released.
  [[nodiscard]] std::int64_t available(const OnChain& safe) const;

  [[nodiscard]] bool has(const chain::Word& id) const { return holds_.contains(id); }
  [[nodiscard]] bool is_burnt(const chain::Word& id) const { return burnt_.contains(id); }
  /// For a new id. Returns the shortfall, and holds nothing unless that is zero.
  [[nodiscard]] std::int64_t hold(const chain::Word& id, std::int64_t amount, const OnChain& safe);
  /// Never raises it. One that comes to zero, or was never seen, is burnt.
  void lower(const chain::Word& id, std::int64_t amount);

  /// Reserves what the transaction could move, until its nonce is used.
  [[nodiscard]] base::Result<> cosign(const chain::SafeTransaction& transaction,
                                      const chain::Address& address, const chain::Address& token,
                                      const OnChain& safe);

  [[nodiscard]] const std::map<chain::Word, std::int64_t>& holds() const { return holds_; }
  [[nodiscard]] std::size_t released() const { return burnt_.size(); }

 private:
  std::map<chain::Word, std::int64_t> holds_;
  std::set<chain::Word> burnt_;
  std::int64_t held_ = 0;
  std::uint64_t signed_nonce_ = 0;
  std::int64_t signed_amount_ = 0;  ///< The largest for that nonce: only one of them can run.
};

}  // namespace app::sandbox
