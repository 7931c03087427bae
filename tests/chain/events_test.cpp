#include "chain/run/events.hpp"

#include <gmock/gmock.h>

#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"

namespace chain {
namespace {

class ContractLogs : public testing::Test {
 protected:
  static constexpr Address payer{20};
  static constexpr Address stranger{21};

  [[nodiscard]] rpc::Log order_log(const Address& emitter, std::string_view name,
                                   const Address& party, std::uint64_t amount) const {
    return {emitter,
            {keccak256(std::string(name) + "(bytes32,address,uint256)"), id, word_of(party)},
            abi::encode({amount})};
  }

  [[nodiscard]] rpc::Log refusal(std::string_view error, std::uint64_t detail) const {
    Word cause{};
    std::ranges::copy(abi::selector(error), cause.begin());
    return {ours.contracts.issuer,
            {keccak256("Refused(bytes32,bytes4,uint256)"), id},
            abi::encode({cause, detail})};
  }

  [[nodiscard]] std::pair<Cause, std::int64_t> verdict(const rpc::Log& log,
                                                       bool succeeded = true) const {
    const Verdict found = verdict_of(ours, hold, payer, {.succeeded = succeeded, .logs = {log}});
    return {found.cause, found.shortfall};
  }

  const Chain ours{.token = {1}, .salt = {7}, .contracts = {{2}, {3}, {4}, {5}, {6}, {7}}};
  const Order hold{.id = {8}, .kind = OrderKind::hold, .amount = 500};
  const Word id = onchain_id(ours, hold.id);
};

TEST_F(ContractLogs, OnlyOurEscrowsOwnLogOfThatVeryHoldCounts) {
  const Address escrow = ours.contracts.escrow;
  const rpc::Log held = order_log(escrow, "Held", payer, 500);
  EXPECT_EQ(verdict(held).first, Cause::none);
  EXPECT_EQ(verdict(held, false).first, Cause::reverted);
  rpc::Log of_another = held;
  of_another.topics[1] = onchain_id(ours, {9});
  for (const rpc::Log& log :
       {of_another, order_log(stranger, "Held", payer, 500),
        order_log(escrow, "Held", stranger, 500), order_log(escrow, "Held", payer, 499),
        order_log(escrow, "Released", payer, 500), rpc::Log()}) {
    EXPECT_EQ(verdict(log).first, Cause::refused);
  }
}

TEST_F(ContractLogs, ARefusalSaysWhyAndByHowMuch) {
  using Why = std::pair<Cause, std::int64_t>;
  EXPECT_EQ(verdict(refusal("Short(uint256)", 30)), Why(Cause::no_funds, 30));
  EXPECT_EQ(verdict(refusal("NotAllowed(uint256)", 30)), Why(Cause::no_allowance, 30));
  EXPECT_EQ(verdict(refusal("OverCap(uint256)", 30)), Why(Cause::over_cap, 470));
  EXPECT_EQ(verdict(refusal("Expired()", 0)), Why(Cause::expired, 0));
  EXPECT_EQ(verdict(refusal("Error(string)", 32)), Why(Cause::refused, 0));
}

TEST_F(ContractLogs, AnotherTokenOrAnImpostorMeansNothing) {
  rpc::Log transfer{
      ours.token,
      {keccak256("Transfer(address,address,uint256)"), word_of(payer), word_of(stranger)},
      abi::encode({25})};
  const Log decoded = decode_log(ours, transfer).value_or(Log());
  EXPECT_EQ(std::tuple(decoded.kind, decoded.account, decoded.other, decoded.amount),
            std::tuple(LogKind::transfer, payer, stranger, 25));
  transfer.emitter = stranger;
  EXPECT_FALSE(decode_log(ours, transfer));
  EXPECT_FALSE(decode_log(ours, order_log(stranger, "Collected", payer, 1)));
  EXPECT_FALSE(decode_log(
      ours, {ours.contracts.escrow, {keccak256("CapSet(address,uint256)"), word_of(payer)}}));
}

TEST_F(ContractLogs, AnyModuleButOursChangesASafe) {
  const Word enabled = keccak256("EnabledModule(address)");
  EXPECT_FALSE(decode_log(ours, {payer, {enabled, word_of(ours.contracts.module)}}));
  const Log decoded = decode_log(ours, {payer, {enabled, word_of(stranger)}}).value_or(Log());
  EXPECT_EQ(std::pair(decoded.kind, decoded.account), std::pair(LogKind::safe_changed, payer));
}

}  // namespace
}  // namespace chain
