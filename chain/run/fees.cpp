#include "chain/run/fees.hpp"

namespace chain {

Fees market_fees(const ChainSettings& settings, std::uint64_t base_fee) {
  const std::uint64_t most = settings.max_fee_wei;
  return {std::min(2 * std::min(base_fee, most) + settings.tip_wei, most), settings.tip_wei};
}

std::optional<Fees> raised_fees(const ChainSettings& settings, std::uint64_t base_fee, Fees last) {
  const Fees market = market_fees(settings, base_fee);
  const auto raised = [](std::uint64_t fee, std::uint64_t one_in) {
    return fee + fee / one_in + 1;
  };
  Fees next{std::min(std::max(raised(last.max_fee, 4), market.max_fee), settings.max_fee_wei)};
  next.tip = std::min(std::max(raised(last.tip, 4), market.tip), next.max_fee);
  if (next.max_fee < raised(last.max_fee, 10) || next.tip < raised(last.tip, 10))
    return std::nullopt;
  return next;
}

}  // namespace chain
