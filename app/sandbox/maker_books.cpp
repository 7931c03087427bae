#include "app/sandbox/maker_books.hpp"

#include <fmt/core.h>

#include "chain/evm/abi.hpp"

namespace app::sandbox {
namespace {

/// The USDC that it would move, if it is one of the few kinds that can be judged.
base::Result<std::int64_t> outflow_of(const chain::SafeTransaction& asked,
                                      const chain::Address& safe, const chain::Address& token) {
  const auto refuse = [](std::string field, std::string why) {
    return base::fail(base::ErrorCode::invalid_value, std::move(field), std::move(why));
  };
  constexpr chain::Word zero{};
  if (asked.operation != 0) return refuse("operation", "a delegatecall is never signed");
  if (asked.safe_tx_gas != zero || asked.base_gas != zero || asked.gas_price != zero ||
      asked.gas_token != chain::Address{} || asked.refund_receiver != chain::Address{}) {
    return refuse("", "every gas field must be zero");
  }
  if (asked.data.empty()) return 0;
  const std::string_view data = asked.data;
  const auto transfer = chain::abi::selector("transfer(address,uint256)");
  if (asked.to == safe || asked.value != zero || data.size() != 68 ||
      !data.starts_with(chain::bytes_of(transfer))) {
    return refuse("data", "only a plain transfer, of the chain's coin or of a token, is signed");
  }
  return asked.to == token ? chain::amount_of(chain::abi::word_at(data.substr(4), 1).value_or(zero))
                           : 0;
}

}  // namespace

std::int64_t MakerBooks::available(const OnChain& safe) const {
  return safe.balance - held_ - (signed_nonce_ >= safe.nonce ? signed_amount_ : 0);
}

std::int64_t MakerBooks::hold(const chain::Word& id, std::int64_t amount, const OnChain& safe) {
  if (amount > available(safe)) return amount - available(safe);
  holds_[id] = amount;
  held_ += amount;
  return 0;
}

void MakerBooks::lower(const chain::Word& id, std::int64_t amount) {
  std::int64_t& standing = holds_[id];
  const std::int64_t freed = std::max<std::int64_t>(standing - amount, 0);
  standing -= freed;
  held_ -= freed;
  if (standing != 0) return;
  holds_.erase(id);
  burnt_.insert(id);
}

base::Result<> MakerBooks::cosign(const chain::SafeTransaction& transaction,
                                  const chain::Address& address, const chain::Address& token,
                                  const OnChain& safe) {
  const auto amount = outflow_of(transaction, address, token);
  if (!amount) return base::fail(amount);
  if (transaction.nonce != safe.nonce) {
    return base::fail(base::ErrorCode::conflict, "nonce", fmt::format("must be {}", safe.nonce));
  }
  if (*amount > 0 && *amount > safe.balance - held_) {
    return base::fail(base::ErrorCode::insufficient_funds, "data",
                      "it would leave the card's holds uncovered");
  }
  signed_amount_ = signed_nonce_ == safe.nonce ? std::max(signed_amount_, *amount) : *amount;
  signed_nonce_ = safe.nonce;
  return {};
}

}  // namespace app::sandbox
