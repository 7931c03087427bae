#include "issuing/card_life.hpp"
#include "issuing/examination.hpp"
#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

using hsm::Verdict;

/// The HSM's verdicts are given here. tests/switch/security_test.cpp has the real device.
class Security : public Issuer {
 protected:
  Request with_pin(Verdict verdict) {
    Request request = purchase(1);
    request.checks.pin = Check::not_checked;
    request.verdicts.pin = verdict;
    return request;
  }

  Request with_chip(std::uint16_t counter, Verdict verdict = Verdict::passed) {
    Request request = purchase(1);
    request.checks.cryptogram = Check::not_checked;
    request.verdicts.cryptogram = verdict;
    request.chip = {mzn(1), counter};
    return request;
  }

  template <class Table>
  void amend(Table& table, typename Table::Key id, const auto& change) {
    store.run([&](tables::Step& step) {
      auto row = table.at(id);
      change(row);
      step.put(table, row);
    });
  }
  void amend_policy(const auto& change) {
    amend(tables().programs, find_program(tables(), "default")->id,
          [&](Program& program) { change(program.security); });
  }
  CardId card_id() { return find_card(tables(), card)->id; }

  /// Returns the hash of its number.
  hsm::Fingerprint add_token(TokenStatus status) {
    const hsm::Fingerprint number = hash(500 + ++tokens_);
    store.run([&](tables::Step& step) {
      const DeviceTokenId id = step.next_id(tables().device_tokens);
      step.put(tables().device_tokens,
               DeviceToken{.id = id, .card = card_id(), .status = status, .expiry = 3001});
      step.put(tables().device_token_index, DeviceTokenIndex{number.digest, id, number.key});
    });
    return number;
  }

  /// These rows are made by hand, without the rest that `verify` expects beside them.
  void TearDown() override {
    if (tokens_ == 0) Issuer::TearDown();
  }

 private:
  int tokens_ = 0;
};

TEST_F(Security, ThreeWrongPinsBlockEvenTheRightOneAcrossARestart) {
  for (int tries = 0; tries < 3; ++tries) {
    EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
    store.restart();
  }
  EXPECT_EQ(send(with_pin(Verdict::passed)), Reason::pin_tries_exceeded);
  EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_tries_exceeded);
  EXPECT_EQ(send(purchase(1)), Reason::approved);
}

TEST_F(Security, ARightPinResetsTheTriesEvenWithoutFunds) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
    EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
    Request right = with_pin(Verdict::passed);
    right.message.amount = mzn(5000);
    EXPECT_EQ(send(right), Reason::insufficient_funds);
  }
}

TEST_F(Security, ARepeatNeitherUsesATryNorGivesOneBack) {
  const Request right = sent(with_pin(Verdict::passed));
  Request wrong = with_pin(Verdict::failed);
  for (int copies = 0; copies < 5; ++copies) EXPECT_EQ(send(wrong), Reason::pin_wrong);
  wrong.verdicts.pin = Verdict::passed;  // Another guess, under the same trace number.
  EXPECT_EQ(send(wrong), Reason::pin_wrong);
  for (int tries = 0; tries < 2; ++tries) {
    EXPECT_EQ(send(right), Reason::approved);
    EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
  }
  EXPECT_EQ(send(with_pin(Verdict::passed)), Reason::pin_tries_exceeded);
}

TEST_F(Security, ADeclineThatUsesNoTryTellsNothingOfThePin) {
  const auto forged = [&](Verdict pin) {
    Request request = with_chip(1, Verdict::failed);
    request.checks.pin = Check::not_checked;
    request.verdicts.pin = pin;
    return request;
  };
  for (int tries = 0; tries < 2; ++tries) {
    EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
    EXPECT_EQ(send(forged(Verdict::failed)), Reason::cryptogram_wrong);
    EXPECT_EQ(send(forged(Verdict::passed)), Reason::cryptogram_wrong);
  }
  Request misdated = with_pin(Verdict::passed);
  misdated.expiry = 3001;
  const Decision decision = decision_on(misdated);
  EXPECT_EQ(decision.answer.reason, Reason::expiry_mismatch);
  EXPECT_EQ(store.stored.at<CardEvent>({decision.transaction.number}).checks.pin,
            Check::not_checked);
  EXPECT_EQ(send(with_pin(Verdict::failed)), Reason::pin_wrong);
  EXPECT_EQ(send(with_pin(Verdict::passed)), Reason::pin_tries_exceeded);
}

TEST_F(Security, AProcessorsWrongPinsCountToo) {
  for (const Reason expected :
       {Reason::pin_wrong, Reason::pin_wrong, Reason::pin_wrong, Reason::pin_tries_exceeded}) {
    Request request = purchase(1);
    request.checks.pin = Check::failed_by_processor;
    EXPECT_EQ(send(request), expected);
  }
}

TEST_F(Security, ACounterIsGoodOnceAndMayComeALittleLate) {
  using enum Reason;
  amend_policy([](SecurityPolicy& policy) { policy.max_counter_gap = 100; });
  for (const auto& [counter, expected] :
       std::vector<std::pair<std::uint16_t, Reason>>{{40'000, approved},
                                                     {40'000, counter_replayed},
                                                     {40'020, approved},
                                                     {40'005, approved},  // 15 below the highest.
                                                     {40'005, counter_replayed},
                                                     {40'004, counter_replayed},
                                                     {40'021, approved},
                                                     {40'020, counter_replayed},
                                                     {40'122, counter_replayed},
                                                     {40'121, approved},
                                                     {0, counter_replayed}}) {
    EXPECT_EQ(send(with_chip(counter)), expected) << counter;
    store.restart();
  }
}

TEST_F(Security, OnlyAGoodCryptogramUsesItsCounterEvenWhenDeclined) {
  EXPECT_EQ(send(with_chip(7, Verdict::failed)), Reason::cryptogram_wrong);
  Request late = with_chip(7);
  late.late = true;
  EXPECT_EQ(send(late), Reason::deadline_passed);
  EXPECT_EQ(send(with_chip(7)), Reason::approved);
  set_status(CardStatus::frozen);
  EXPECT_EQ(send(with_chip(8)), Reason::card_frozen);
  set_status(CardStatus::active);
  EXPECT_EQ(send(with_chip(8)), Reason::counter_replayed);
}

TEST_F(Security, TheChipMustHaveSignedTheAmountAndTheCurrency) {
  std::uint16_t counter = 0;
  for (const std::optional<base::Money> amount :
       {std::optional(mzn(2)), std::optional(usd(1)), std::optional<base::Money>()}) {
    Request request = with_chip(++counter);
    request.chip.amount = amount;
    EXPECT_EQ(send(request), Reason::cryptogram_mismatch);
  }
  EXPECT_EQ(balances(), "1000/0/1000");
}

TEST_F(Security, WhatCannotBeCheckedDeclinesARequestButNeverAnAdvice) {
  using enum Check;
  for (const auto& [checks, expected] : std::vector<std::pair<Checks, Reason>>{
           {{.pin = not_checked}, Reason::pin_not_checked},
           {{.cryptogram = not_checked}, Reason::cryptogram_not_checked},
           {{.cvv = not_checked}, Reason::cvv_not_checked},
           {{.cvv2 = not_checked}, Reason::cvv_not_checked},
           {{.authentication = not_checked}, Reason::authentication_failed},
           {{.authentication = failed_by_processor}, Reason::authentication_failed},
           {{.cvv = failed_by_processor}, Reason::cvv_wrong},
           {{.cvv2 = failed_by_processor}, Reason::cvv2_wrong},
           {{.authentication = attempted_by_processor}, Reason::approved}}) {
    Request request = purchase(1);
    Request advice = make(Kind::financial_advice, 1);
    request.checks = advice.checks = checks;
    request.discretionary_digits = advice.discretionary_digits = 8;
    EXPECT_EQ(send(request), expected);
    EXPECT_EQ(send(advice), Reason::advice_accepted);
    EXPECT_EQ(send(reversal(advice)), Reason::reversed);
  }
}

TEST_F(Security, AProgramMayDemandTheProofThatTheEntryModeImplies) {
  const auto bare = [&](EntryMode mode) {
    Request request = purchase(1);
    request.message.entry_mode = mode;
    request.checks.cvv = Check::not_checked;
    request.discretionary_digits = 7;  // One short of the CVV's end.
    return request;
  };
  EXPECT_EQ(send(bare(EntryMode::chip)), Reason::approved);
  amend_policy([](SecurityPolicy& policy) { policy.demands_card_proof = true; });
  for (const EntryMode mode :
       {EntryMode::chip, EntryMode::contactless, EntryMode::stripe, EntryMode::fallback}) {
    EXPECT_EQ(send(bare(mode)), Reason::card_proof_missing) << name_of(mode);
  }
  EXPECT_EQ(send(bare(EntryMode::ecommerce)), Reason::approved);
}

TEST_F(Security, VerdictsAreNoGoodOnceThePinHasChanged) {
  amend_policy([](SecurityPolicy& policy) { policy.pin.pvk = "pvk"; });
  const Request request = with_pin(Verdict::none);
  EXPECT_EQ(send(with_pin(Verdict::none)), Reason::pin_not_set);
  const auto references_with = [&](char pin) {
    References found;
    store.run([&](tables::Step& step) {
      step.put(tables().credentials, Credentials{card_id(), {1, {pin}}});
      found = find_references(tables(), request, step).value_or(References{});
    });
    return found;
  };
  const References first = references_with('a');
  EXPECT_TRUE(first.check_pin);
  EXPECT_TRUE(first.same_as(references_with('a')));
  EXPECT_FALSE(first.same_as(references_with('b')));
  amend_policy([](SecurityPolicy& policy) { policy.pin.pvk = {}; });  // No such key is stored.
}

TEST_F(Security, ASingleUseCardPaysOnceButTakesFollowUpsAndRefunds) {
  amend(tables().cards, card_id(), [](Card& row) { row.form = CardForm::single_use; });
  EXPECT_EQ(send(purchase(0)), Reason::verified);
  EXPECT_EQ(send(purchase(5000)), Reason::insufficient_funds);
  const Request first = sent(purchase(100));
  EXPECT_EQ(send(purchase(1)), Reason::single_use_spent);
  EXPECT_EQ(send(follow(Kind::authorization, first, 20)), Reason::approved);
  EXPECT_EQ(send(make(Kind::financial, 30, Operation::refund)), Reason::approved);
  EXPECT_EQ(balances(), "1030/120/910");
}

TEST_F(Security, ARenewedCardsOldChipHasItsOwnCounterUntilItExpires) {
  amend(tables().cards, card_id(), [](Card& row) { row.previous_expiry = 2603; });
  const auto dated = [&](Expiry expiry, std::uint16_t counter) {
    Request request = with_chip(counter);
    request.expiry = expiry;
    return request;
  };
  EXPECT_EQ(send(dated(2603, 900)), Reason::approved);
  EXPECT_EQ(send(dated(3512, 1)), Reason::approved);
  EXPECT_EQ(send(dated(2603, 900)), Reason::counter_replayed);
  Request in_the_post = dated(3512, 2);
  in_the_post.message.entry_mode = EntryMode::contactless;
  EXPECT_EQ(send(in_the_post), Reason::card_inactive);
  wait(std::chrono::days(18));
  EXPECT_EQ(send(dated(2603, 901)), Reason::card_expired);
}

TEST_F(Security, ARenewalMakesNoOldCryptogramGoodAgain) {
  const auto signed_by = [&](std::uint8_t psn, std::uint16_t counter) {
    Request request = with_chip(counter);
    request.chip.psn = psn;
    request.message.entry_mode = EntryMode::chip;
    return request;
  };
  EXPECT_EQ(send(signed_by(2, 200)), Reason::approved);
  store.run(
      [&](tables::Step& step) { EXPECT_TRUE(renew_card(tables(), card_id(), 3812, 0, step)); });
  EXPECT_EQ(send(signed_by(2, 200)), Reason::counter_replayed);
  EXPECT_EQ(send(signed_by(2, 201)), Reason::approved);
  EXPECT_EQ(send(signed_by(3, 1)), Reason::card_inactive);
  store.run([&](tables::Step& step) { EXPECT_TRUE(activate_card(tables(), card_id(), step)); });
  EXPECT_EQ(send(signed_by(2, 200)), Reason::card_expired);
  EXPECT_EQ(send(signed_by(3, 2)), Reason::approved);
}

TEST_F(Security, ATokenBesideTheCardsNumberGivesItsChipNoSecondCounter) {
  sent(with_chip(7));
  Request replay = with_chip(7);
  replay.token = add_token(TokenStatus::active);
  EXPECT_EQ(send(replay), Reason::counter_replayed);
}

TEST_F(Security, ARequestFollowsOnlyAnAuthorizationForTheSameSale) {
  amend(tables().cards, card_id(), [](Card& row) { row.form = CardForm::single_use; });
  Request first = purchase(1);
  first.message.merchant_id = "SHOP";
  first.message.merchant_country = base::Country::mz;
  sent(first);
  for (const auto& change : std::vector<std::function<void(Message&)>>{
           [](Message& message) { message.operation = Operation::cash; },
           [](Message& message) { message.merchant_category = 6011; },
           [](Message& message) { message.merchant_country = base::Country::za; },
           [](Message& message) { message.merchant_id = "OTHER"; }}) {
    Request other = follow(Kind::financial, first, 500);
    change(other.message);
    EXPECT_EQ(send(other), Reason::single_use_spent);
  }
  EXPECT_EQ(balances(), "1000/1/999");
}

TEST_F(Security, ACreditsAnswerTellsNothingOfItsCvv2) {
  Request refund = make(Kind::authorization, 1, Operation::refund);
  refund.checks.cvv2 = Check::not_checked;
  refund.verdicts.cvv2 = Verdict::failed;
  const Decision decision = decision_on(refund);
  EXPECT_EQ(decision.answer.reason, Reason::approved);
  EXPECT_EQ(store.stored.at<CardEvent>({decision.transaction.number}).checks, Checks{});
}

TEST_F(Security, ATokenPaysFromItsCardOnlyWhileBothMay) {
  const auto by = [&](const hsm::Fingerprint& token, Expiry expiry = 3001) {
    Request request = purchase(10);
    request.card = token;
    request.expiry = expiry;
    return request;
  };
  const auto beside = [&](const hsm::Fingerprint& token) {
    Request request = purchase(10);
    request.token = token;
    return request;
  };
  const hsm::Fingerprint active = add_token(TokenStatus::active);
  const hsm::Fingerprint suspended = add_token(TokenStatus::suspended);
  EXPECT_EQ(send(by(active)), Reason::approved);
  EXPECT_EQ(send(beside(active)), Reason::approved);
  EXPECT_EQ(send(by(active, 3512)), Reason::expiry_mismatch);
  EXPECT_EQ(send(by(suspended)), Reason::token_inactive);
  EXPECT_EQ(send(beside(suspended)), Reason::token_inactive);
  EXPECT_EQ(send(beside(hash(999))), Reason::token_inactive);
  amend_policy([](SecurityPolicy& policy) { policy.demands_card_proof = true; });
  EXPECT_EQ(send(by(active)), Reason::card_proof_missing);
  set_status(CardStatus::frozen);
  EXPECT_EQ(send(by(active)), Reason::card_frozen);
  EXPECT_EQ(balances(), "1000/20/980");
}

TEST_F(Security, ATokensFollowUpsFindTheCardsThatItHasLeft) {
  Request paid = purchase(100);
  paid.card = add_token(TokenStatus::active);
  sent(paid);
  for (int times = 0; times < 2; ++times) {
    const CardId next =
        find_card(tables(), add_test_card(0, find_card(tables(), card)->wallet))->id;
    store.run([&](tables::Step& step) {
      DeviceToken token = tables().device_tokens.at({1});
      CardProfile profile = step.at(tables().card_profiles, next);
      profile.replaces = token.previous_card = std::exchange(token.card, next);
      step.put(tables().card_profiles, profile);
      step.put(tables().device_tokens, token);
    });
  }
  EXPECT_EQ(send(follow(Kind::authorization, paid, 20)), Reason::approved);
  EXPECT_TRUE(decision_on(paid).repeat);
  EXPECT_EQ(send(reversal(paid)), Reason::reversed);
  EXPECT_EQ(balances(), "1000/0/1000");
}

}  // namespace
}  // namespace issuing
