#include <gmock/gmock.h>

#include "tests/issuing/issuer.hpp"

namespace issuing {
namespace {

class Verify : public Issuer {
 protected:
  /// Alters one stored row, and expects that to be found.
  template <class R, class Change>
  void expect_found(tables::KeyOf<R> id, Change change, const std::string& fault) {
    const R original = store.stored.at<R>(id);
    R altered = original;
    change(altered);
    store.stored.overwrite(altered);
    EXPECT_THAT(faults(), testing::Contains(testing::HasSubstr(fault)));
    store.stored.overwrite(original);
  }
};

TEST_F(Verify, FindsEachKindOfWrongRow) {
  sent(follow(Kind::financial_advice, sent(purchase(100)), 80));
  sent(purchase(5));
  const ledger::AccountId wallet = account(card).id;
  using ledger::Account, ledger::Posting;
  expect_found<Account>(wallet, [](auto& row) { ++row.posted; }, "its lines add up to 920");
  expect_found<Account>(wallet, [](auto& row) { row.held = 0; }, "its open holds add up to 5");
  expect_found<Posting>({2}, [](auto& row) { ++row.lines[1].amount; }, "does not balance in MZN");
  expect_found<Posting>({2}, [](auto& row) { row.lines[0].previous = {}; }, "does not carry on");
  expect_found<CardEvent>({2}, [](auto& row) { ++row.position.posted; }, "its posting moves 80");
  expect_found<CardEvent>({3}, [](auto& row) { row.previous = {1}; }, "its card's last event");
  expect_found<CardEvent>({2}, [](auto& row) { row.amends = {}; }, "its transaction's last event");
  expect_found<CardActivity>({1}, [](auto& row) { row.last_event = {2}; }, "does not point to");
  expect_found<Card>({1}, [](auto& row) { row.wallet = {99}; }, "lacks a program, a wallet");
  expect_found<CardIndex>(card.digest, [](auto& row) { row.card = {9}; }, "not in its indexes");
  expect_found<wallets::Wallet>({wallet.number}, [](auto& row) { row.tenant = {9}; }, "no account");
}

TEST_F(Verify, FindsAWrongRangeOrDeviceToken) {
  store.run([&](tables::Step& step) {
    Program program = *find_program(tables(), "default");
    program.bin_ranges = {{"400000", "400000"}};
    EXPECT_TRUE(update_program(tables(), program, step));
    const auto made = provision(
        tables(), {.card = {1}, .details = CardDetails::right, .reference = hash(8)}, step);
    EXPECT_TRUE(
        activate_token(tables(), made.value().token, {.hash = hash(9), .masked = "*"}, step));
  });
  expect_found<BinDirectory>(0, [](auto& row) { ++row.entries[0].last; }, "BIN directory");
  expect_found<Program>({1}, [](auto& row) { row.security.cvk = "gone"; }, "names a key");
  expect_found<CardProfile>({1}, [](auto& row) { row.replaced_by = {1}; }, "its replacement");
  expect_found<Card>({1}, [](auto& row) { row.status = CardStatus::frozen; }, "out of step");
  expect_found<CardDevices>({1}, [](auto& row) { row.tokens.clear(); }, "token 1 is not in its");
  expect_found<DeviceTokenIndex>(hash(9).digest, [](auto& row) { row.token = {7}; }, "not exist");
  expect_found<DeviceProfile>({1}, [](auto& row) { row.tenant = {9}; }, "in its tenant");
}

}  // namespace
}  // namespace issuing
