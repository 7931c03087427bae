#include "ledger/ledger.hpp"

#include <gtest/gtest.h>

#include "ledger/reports.hpp"
#include "tests/store/stepped_store.hpp"

namespace ledger {
namespace {

using base::Currency;
using base::ErrorCode;

class Ledger : public testing::Test {
 protected:
  Ledger() {
    store_.run([&](tables::Step& step) {
      wallet_ = open_wallet_account(store_.tables(), {{1}, Role::wallet, Currency::mzn}, step);
      dollars_ = open_wallet_account(store_.tables(), {{1}, Role::wallet, Currency::usd}, step);
      source_ = system_account(store_.tables(), {{1}, Role::migration, Currency::mzn}, step);
    });
  }

  std::optional<ErrorCode> move(std::vector<Movement> movements,
                                Overdraft overdraft = Overdraft::refuse) {
    std::optional<ErrorCode> error;
    store_.run([&](tables::Step& step) {
      const auto posted =
          post(store_.tables(), {Purpose::opening_balance, 0, movements, overdraft}, step);
      if (!posted) error = posted.error().code;
      EXPECT_EQ(step.changed(), posted.has_value());
    });
    return error;
  }

  std::optional<ErrorCode> credit(std::int64_t amount, Overdraft overdraft = Overdraft::refuse) {
    return move({{source_, -amount}, {wallet_, amount}}, overdraft);
  }

  const Account& wallet() { return store_.tables().accounts.at(wallet_); }

  test::SteppedStore<Tables> store_;
  AccountId wallet_;
  AccountId dollars_;
  AccountId source_;
};

TEST_F(Ledger, HeldMoneyCannotBeSpentUnlessTheDebitCannotBeRefused) {
  credit(100);
  store_.run([&](tables::Step& step) {
    EXPECT_FALSE(change_hold(store_.tables(), wallet_, 101, Overdraft::refuse, step));
    EXPECT_TRUE(change_hold(store_.tables(), wallet_, 60, Overdraft::refuse, step));
  });
  EXPECT_EQ(credit(-41), ErrorCode::insufficient_funds);
  EXPECT_EQ(credit(-40), std::nullopt);
  EXPECT_EQ(credit(-100, Overdraft::allow), std::nullopt);
  EXPECT_EQ(wallet().available(), -100);
  EXPECT_EQ(credit(1), std::nullopt);
}

TEST_F(Ledger, ABalanceStopsAtItsLimit) {
  EXPECT_EQ(credit(max_balance), std::nullopt);
  EXPECT_EQ(credit(1), ErrorCode::limit_exceeded);
  EXPECT_EQ(wallet().posted, max_balance);
}

TEST_F(Ledger, APostingThatDoesNotBalanceInEachCurrencyIsABug) {
  EXPECT_DEATH(move({{source_, -5}, {wallet_, 6}}), "does not balance");
  EXPECT_DEATH(move({{source_, -5}, {dollars_, 5}}), "does not balance");
}

TEST_F(Ledger, AStatementPagesBackwardsWithRunningBalances) {
  credit(100);
  move({{wallet_, -50}, {source_, 30}, {wallet_, 20}});
  credit(5);
  const auto first = statement(store_.stored, wallet(), {}, 2);
  ASSERT_EQ(first.size(), 2);
  EXPECT_EQ(first[0].line.balance, 75);
  EXPECT_EQ(first[1].line.amount, -30);
  const auto second = statement(store_.stored, wallet(), first[1].line.previous, 2);
  ASSERT_EQ(second.size(), 1);
  EXPECT_EQ(second[0].line.balance, 100);
  EXPECT_TRUE(statement(store_.stored, store_.tables().accounts.at(dollars_), {1}, 2).empty());
}

TEST_F(Ledger, TheTrialBalanceShowsAnAlteredAccount) {
  credit(100);
  const TrialBalance report = trial_balance(store_.stored, std::nullopt).value();
  EXPECT_TRUE(report.balances());
  EXPECT_EQ(report.totals.back().credit, 100);
  EXPECT_TRUE(trial_balance(store_.stored, base::TenantId{2}).value().lines.empty());

  Account altered = wallet();
  ++altered.posted;
  store_.stored.overwrite(altered);
  EXPECT_FALSE(trial_balance(store_.stored, std::nullopt).value().balances());
}

}  // namespace
}  // namespace ledger
