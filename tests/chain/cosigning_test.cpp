#include "chain/funding/cosigning.hpp"

#include "chain/evm/abi.hpp"
#include "tests/chain/funded_card.hpp"

namespace chain {
namespace {

class Cosigner : public FundedCard {
 protected:
  Cosigner() : safe(enrol_as(Strategy::cosigner, 5000 * units)) { deposit(1000 * units); }

  /// The field that is refused, or else "signed".
  std::string ask(const SafeTransaction& transaction) {
    std::string answer;
    run([&](tables::Step& step) {
      const auto allowed = cosign(own(), safe, transaction, step);
      answer = allowed ? "signed" : allowed.error().field;
    });
    return answer;
  }

  static SafeTransaction calling(const Address& to, std::string_view function, std::uint64_t amount,
                                 std::uint64_t nonce = 0) {
    return {.to = to, .data = abi::call(function, {elsewhere, amount}), .nonce = nonce};
  }
  static SafeTransaction paying(std::uint64_t centavos, std::uint64_t nonce = 0) {
    return calling(token, "transfer(address,uint256)", centavos * units, nonce);
  }
  [[nodiscard]] SafeTransaction no_op() const { return {.to = address_of(safe)}; }

  void show(LogKind kind) { mine({{.kind = kind, .account = address_of(safe)}}); }

  SourceId safe;
};

TEST_F(Cosigner, Hazard01ASignatureIsReservedUntilItsNonceIsFinal) {
  paid(purchase(300));
  EXPECT_EQ(ask(paying(701)), "data");
  EXPECT_EQ(ask(paying(700)), "signed");
  EXPECT_EQ(ask(no_op()), "signed");
  show(LogKind::nonce_used);
  EXPECT_EQ(pay(purchase(1)), issuing::Reason::insufficient_funds);
  finalize();
  paid(purchase(700));
}

TEST_F(Cosigner, Hazard04OnlyTheNextNonceIsSignedAndItsLargestCounts) {
  EXPECT_EQ(ask(paying(1, 1)), "nonce");
  for (const std::uint64_t amount : {600U, 800U, 100U}) EXPECT_EQ(ask(paying(amount)), "signed");
  show(LogKind::nonce_used);
  EXPECT_EQ(ask(paying(201, 1)), "data");
  EXPECT_EQ(ask(paying(200, 1)), "signed");
  reorganize();
  EXPECT_EQ(current().unpromised(), 0);
}

TEST_F(Cosigner, Hazards03And05And09NoGasTermsAndNoDelegateCall) {
  const auto with = [&](auto SafeTransaction::* field, auto value) {
    SafeTransaction transaction = paying(1);
    transaction.*field = value;
    return ask(transaction);
  };
  EXPECT_EQ(with(&SafeTransaction::safe_tx_gas, word_of(1)), "safe_tx_gas");
  EXPECT_EQ(with(&SafeTransaction::base_gas, word_of(1)), "base_gas");
  EXPECT_EQ(with(&SafeTransaction::gas_price, word_of(1)), "gas_price");
  EXPECT_EQ(with(&SafeTransaction::gas_token, token), "gas_token");
  EXPECT_EQ(with(&SafeTransaction::refund_receiver, holder), "refund_receiver");
  EXPECT_EQ(with(&SafeTransaction::operation, std::uint8_t{1}), "operation");
}

TEST_F(Cosigner, Hazard06NoAllowanceButZero) {
  EXPECT_EQ(ask(calling(token, "approve(address,uint256)", 1)), "data");
  EXPECT_EQ(ask(calling(token, "increaseAllowance(address,uint256)", 0)), "data");
  EXPECT_EQ(ask(calling(token, "approve(address,uint256)", 0)), "signed");
}

TEST_F(Cosigner, Hazard10TheSafeIsChangedOnlyOnceNoCardNeedsIt) {
  const auto change = calling(address_of(safe), "addOwnerWithThreshold(address,uint256)", 1);
  EXPECT_EQ(ask(calling(card_module, "transfer(address,uint256)", 1)), "data");
  EXPECT_EQ(ask(change), "to");
  const issuing::Request sale = paid(purchase(1));
  enrol_as(Strategy::escrow);
  EXPECT_EQ(ask(change), "to");
  sent(reversal(sale));
  EXPECT_EQ(ask(change), "signed");
}

TEST_F(Cosigner, Hazard11OnlyExactCalldataIsRead) {
  SafeTransaction longer = paying(1);
  longer.data += '\0';
  SafeTransaction dirty = paying(1);
  dirty.data[4] = 1;
  SafeTransaction huge = paying(0);
  huge.data[36] = 1;
  for (const auto& odd : {longer, dirty, huge, SafeTransaction{.to = token}}) {
    EXPECT_EQ(ask(odd), "data");
  }
}

TEST_F(Cosigner, EtherAndOtherTokensAreNotTrapped) {
  paid(purchase(1000));
  EXPECT_EQ(ask({.to = elsewhere, .value = word_of(5)}), "signed");
  EXPECT_EQ(ask(calling(elsewhere, "transfer(address,uint256)", 5)), "signed");
}

TEST_F(Cosigner, Hazards12And16AChangeOrAnExitStopsTheCardBeforeItIsFinal) {
  for (const LogKind kind : {LogKind::safe_changed, LogKind::exit_started, LogKind::blacklisted}) {
    show(kind);
    EXPECT_EQ(pay(purchase(1)), issuing::Reason::funding_stopped);
    reorganize();
    paid(purchase(1));
  }
  show(LogKind::exit_started);
  finalize();
  EXPECT_EQ(pay(purchase(1)), issuing::Reason::funding_stopped);
  show(LogKind::exit_cancelled);
  finalize();
  paid(purchase(1));
}

TEST_F(Cosigner, Hazard15NothingIsApprovedThatTheCapWouldNotLetUsCollect) {
  deposit(9000 * units);
  present(paid(purchase(3000)), 3000);
  settle();
  EXPECT_EQ(pay(purchase(2001)), issuing::Reason::over_funding_cap);
  paid(purchase(2000));
}

TEST_F(Cosigner, Hazard29NoTipOrForcePostTakesTheCapThatAPurchaseNeeds) {
  deposit(9000 * units);
  const issuing::Request sale = paid(purchase(5000));
  present(purchase(10), 10);
  present(sale, 5001);
  settle();
  EXPECT_EQ(tokens_in(ledger::Role::offramp), 5000 * units);
  EXPECT_EQ(purse().unpaid, 11);
}

TEST_F(Cosigner, Hazard33NothingIsSignedAgainstADepositThatIsNotFinal) {
  paid(purchase(1000));
  mine({transfer(elsewhere, address_of(safe), 1000 * units)});
  confirm_all();
  EXPECT_EQ(ask(paying(1)), "data");
  finalize();
  EXPECT_EQ(ask(paying(1000)), "signed");
}

TEST_F(Cosigner, ASignatureThatIsTakenBackPaysADebt) {
  EXPECT_EQ(ask(paying(1000)), "signed");
  present(purchase(10), 10);
  EXPECT_EQ(purse().debt(), 10);
  show(LogKind::nonce_used);
  settle();
  EXPECT_EQ(purse().debt(), 0);
}

TEST_F(Cosigner, Hazard18AfterARestoreTheNextNonceMustBeUsedUp) {
  start(1);
  EXPECT_EQ(pay(purchase(1)), issuing::Reason::funding_unavailable);
  EXPECT_NE(ask(no_op()), "signed");
  run([&](tables::Step& step) { resume(own(), id, {}, step); });
  EXPECT_EQ(pay(purchase(1)), issuing::Reason::funding_stopped);
  EXPECT_EQ(ask(paying(1)), "to");
  EXPECT_EQ(ask(no_op()), "signed");
  show(LogKind::nonce_used);
  finalize();
  paid(purchase(1));
}

TEST_F(FundedCard, Hazard25AProofIsOfOneAddressAndWorksOnceInTime) {
  const issuing::CardId own_card = find_card(tables(), card)->id;
  std::string message;
  const auto offer = [&] {
    run([&](tables::Step& step) {
      message = offer_challenge(own(), own_card, "card", id, holder, "1", step).value().message;
    });
  };
  const auto enrols = [&](const Address& signer) {
    bool is_enrolled = false;
    run([&](tables::Step& step) {
      is_enrolled = enrol(own(), {own_card, Strategy::escrow, message, signer}, step).has_value();
    });
    return is_enrolled;
  };
  offer();
  store.now += challenge_lifetime;
  EXPECT_FALSE(enrols(holder));
  offer();
  EXPECT_FALSE(enrols(elsewhere));
  EXPECT_TRUE(enrols(holder));
  EXPECT_FALSE(enrols(holder));
}

}  // namespace
}  // namespace chain
