#include <gtest/gtest.h>

#include "tests/store/stepped_store.hpp"
#include "treasury/flows/batches.hpp"
#include "treasury/flows/cash_tokens.hpp"
#include "treasury/flows/chores.hpp"
#include "treasury/flows/settlement.hpp"
#include "treasury/flows/top_ups.hpp"
#include "treasury/payments/pain001.hpp"
#include "wallets/iban.hpp"
#include "wallets/wallets.hpp"

namespace treasury {
namespace {

/// Steps miss often here, since the store keeps as little in memory as it may.
class Flows : public testing::Test {
 protected:
  using Role = ledger::Role;
  using Flow = wallets::Flow;
  static constexpr auto mzn = base::Currency::mzn;

  struct Rows {
    explicit Rows(tables::Catalog& catalog)
        : books(catalog), money(catalog, books), pool(catalog, money), flows(catalog, pool) {}
    ledger::Tables books;
    wallets::Tables money;
    PaymentTables pool;
    FlowTables flows;
  };

  void SetUp() override {
    tenant =
        attempt([&](auto& step) { return create_tenant(rows().money, "one", "", step); }).value();
    wallet = open(Role::wallet);
    source = open(Role::source);
    destination = open(Role::destination);
    const PoolAccount pool{{tenant, mzn}, {"One", "MZ59000199999990000000168"}, "", 0, partner};
    ASSERT_TRUE(attempt([&](auto& step) { return put_pool(rows().pool, pool, step); }));
  }

  void TearDown() override {
    tables::Findings findings;
    ledger::ClaimedHolds holds;
    wallets::verify_transfers(store.stored, holds, findings);
    ledger::verify(store.stored, holds, findings);
    verify_payments(store.stored, findings);
    verify_flows(store.stored, findings);
    EXPECT_EQ(findings.faults(), std::vector<std::string>());
  }

  Rows& rows() { return store.tables(); }

  template <class Function>
  std::invoke_result_t<Function, tables::Step&> attempt(Function function) {
    std::invoke_result_t<Function, tables::Step&> outcome;
    const store::Fate fate = store.run([&](tables::Step& step) {
      outcome = function(step);
      if (!outcome) step.undo();
    });
    EXPECT_EQ(fate, store::Fate::durable);
    return outcome;
  }

  wallets::WalletId open(Role role, std::int64_t balance = 0, std::int64_t cap = 0) {
    const wallets::NewWallet asked{.tenant = tenant,
                                   .currency = mzn,
                                   .opening_balance = balance,
                                   .role = role,
                                   .name = role == Role::wallet ? "" : "n",
                                   .cap = cap};
    return attempt([&](auto& step) { return open_wallet(rows().money, asked, step); }).value();
  }

  wallets::ChannelId channel(Flow flow, wallets::Channel more = {}) {
    more.tenant = tenant;
    more.name = "c";
    more.flow = flow;
    more.currency = mzn;
    more.enabled = true;
    (is_top_up(flow) ? more.source : more.destination) = is_top_up(flow) ? source : destination;
    return attempt([&](auto& step) { return put_channel(rows().money, more, step); }).value();
  }

  ledger::AccountId account(Role role) {
    ledger::AccountId id;
    store.run([&](auto& step) { id = system_account(rows().books, {tenant, role, mzn}, step); });
    return id;
  }
  std::int64_t posted(Role role) { return rows().books.accounts.at(account(role)).posted; }
  std::int64_t posted(wallets::WalletId id) {
    return rows().books.accounts.at(account_of(id)).posted;
  }

  void move(Role from, ledger::AccountId to, std::int64_t amount) {
    const wallets::Order order{Flow::manual, account(from), to, amount};
    EXPECT_TRUE(attempt([&](auto& step) { return make_transfer(rows().money, order, step); }));
  }

  /// With `kills`, memory is lost after each.
  void do_chores(bool kills = false) {
    for (auto due = find_chores(store.stored, store.now); !due.empty();
         due = find_chores(store.stored, store.now)) {
      store.run([&](auto& step) { do_chore(rows().flows, due[0], step); });
      if (kills) store.restart();
    }
  }

  base::Result<FundingBatchId> record(const NewFundingBatch& batch) {
    return attempt([&](auto& step) { return record_batch(rows().flows, batch, step); });
  }
  base::Result<> allocate(FundingBatchId id) {
    return attempt([&](auto& step) { return allocate_batch(rows().flows, id, step); });
  }
  base::Result<> receive(CreditId id) {
    return attempt([&](auto& step) { return receive_credit(rows().pool, id, step); });
  }
  base::Result<> reject(PaymentId id) {
    return attempt([&](auto& step) { return reject_payment(rows().pool, id, "no", step); });
  }
  base::Result<ReportedTopUp> report(const FundingReport& taken) {
    return attempt([&](auto& step) { return report_top_up(rows().flows, taken, step); });
  }
  TopUpStatus status(TopUpId id) { return store.stored.at<TopUp>(id).status; }

  test::SteppedStore<Rows> store;
  const wallets::BankAccount partner{"Partner", "MZ59000299999990000000227"};
  const hsm::Sealed person{{1}, std::string(250, 's')};
  base::TenantId tenant;
  wallets::WalletId wallet;
  wallets::WalletId source;
  wallets::WalletId destination;
};

TEST(Iban, TakesANibOrAnIbanAsPeopleTypeThem) {
  for (const char* text : {"0001.9999.99900000001.68", " mz59 0001 9999 9990 0000 0016 8"}) {
    EXPECT_EQ(wallets::parse_iban(text).value_or(""), "MZ59000199999990000000168");
  }
  EXPECT_TRUE(wallets::parse_iban("GB82 WEST 1234 5698 7654 32"));
  for (const char* text : {"000199999990000000169", "003099999990000000383", "00089999999000000048",
                           "003499999990O00002309", "GB82WEST12345698765433", ""}) {
    EXPECT_FALSE(wallets::parse_iban(text)) << text;
  }
}

TEST_F(Flows, RetailCashReachesWalletsOnceAndOnlyWhenClearedThoughKilled) {
  channel(Flow::retail_cash_in);
  move(Role::root, account_of(source), 990);
  const NewFundingBatch takings{.flow = Flow::retail_cash_in,
                                .currency = mzn,
                                .reference = "r",
                                .lines = std::vector<FundingLine>(100, {"", wallet, 10})};
  const FundingBatchId batch = record(takings).value();
  EXPECT_FALSE(record(takings));
  ASSERT_TRUE(allocate(batch));
  EXPECT_FALSE(allocate(batch));
  do_chores(true);
  EXPECT_EQ(posted(wallet), 0);

  ASSERT_TRUE(receive({1}));
  EXPECT_FALSE(receive({1}));
  do_chores(true);
  EXPECT_EQ(posted(wallet), 990);
  EXPECT_EQ(posted(Role::pool), -1000);
  EXPECT_EQ(posted(Role::cleared_funds), 10);
  const TopUpId last{100};
  EXPECT_EQ(store.stored.at<TopUp>(last).cause, "the channel's source wallet cannot cover it");

  ASSERT_TRUE(attempt([&](auto& step) { return return_top_up(rows().flows, last, person, step); }));
  EXPECT_EQ(posted(Role::cleared_funds), 0);
  ASSERT_TRUE(reject({1}));
  do_chores();
  EXPECT_EQ(status(last), TopUpStatus::waiting);

  const auto retry = [&](auto& step) { return credit_top_up(rows().flows, last, {}, step); };
  EXPECT_FALSE(attempt(retry));
  move(Role::root, account_of(source), 50);
  EXPECT_TRUE(attempt(retry));
  EXPECT_FALSE(attempt(retry));
  EXPECT_EQ(posted(wallet), 1000);
}

TEST_F(Flows, AReceivableLendsUpToItsCapAndClearingRepaysIt) {
  const wallets::WalletId receivable = open(Role::receivable, 0, 100);
  const auto cards = channel(Flow::card_funding, {.receivable = receivable});
  move(Role::root, account_of(source), 1000);
  EXPECT_EQ(status(report({cards, wallet, 100, "a"}).value().id), TopUpStatus::advanced);
  EXPECT_EQ(status(report({cards, wallet, 1, "b"}).value().id), TopUpStatus::uncleared);
  EXPECT_FALSE(report({cards, wallet, 100, "a"}).value().is_new);
  EXPECT_FALSE(report({cards, wallet, 99, "a"}));
  EXPECT_EQ(posted(wallet), 100);
  EXPECT_EQ(posted(receivable), -100);

  NewFundingBatch settlement{Flow::card_funding, mzn, "s", 0, cards};
  settlement.lines = {{"1", {}, 0, "a"}, {"2", {}, 0, "a"}};
  EXPECT_EQ(record(settlement).error().field, "2");
  settlement.lines[1].reference = "b";
  ASSERT_TRUE(record(settlement));
  ASSERT_TRUE(receive({1}));
  do_chores(true);
  EXPECT_EQ(posted(wallet), 101);
  EXPECT_EQ(posted(receivable), 0);
  EXPECT_EQ(posted(Role::cleared_funds), 0);
}

TEST_F(Flows, TheLargestBatchesFitInAStep) {
  channel(Flow::retail_cash_in);
  EXPECT_TRUE(
      record({.flow = Flow::retail_cash_in,
              .currency = mzn,
              .reference = "r",
              .lines = std::vector<FundingLine>(max_funding_lines, {"", wallet, 99'999'999'999})}));
  const auto codes = channel(Flow::qr_funding, {.licence = wallets::Licence::platform});
  NewFundingBatch settlement{Flow::qr_funding, mzn, "s"};
  while (settlement.lines.size() < max_funding_lines) {
    const std::string reference = std::to_string(settlement.lines.size());
    ASSERT_TRUE(report({codes, wallet, 1, reference}));
    settlement.lines.push_back({.reference = reference});
  }
  store.restart();
  const FundingBatchId mistake = record(settlement).value();
  EXPECT_TRUE(attempt([&](auto& step) { return cancel_batch(rows().flows, mistake, step); }));
  EXPECT_FALSE(allocate(mistake));
  EXPECT_TRUE(record(settlement));
}

TEST_F(Flows, ATokenIsHeldUntilItExpiresAndWrongGuessesLockATerminal) {
  using namespace std::chrono_literals;
  const auto atm = channel(Flow::atm_cash, {.token_minutes = 30});
  const WithdrawalOrder order{Flow::atm_cash, open(Role::wallet, 500), {}, 200};
  const auto issue = [&](char code) {
    return attempt(
        [&](auto& step) { return issue_cash_token(rows().flows, order, {code}, {code}, step); });
  };
  const auto redeem = [&](char code, std::int64_t amount) {
    return attempt([&](auto& step) {
      return redeem_cash_token(rows().flows, {atm, {code}, amount, "t1"}, step);
    });
  };
  const WithdrawalId first = issue('a').value().id;
  ASSERT_TRUE(issue('b'));
  EXPECT_EQ(issue('c').error().code, base::ErrorCode::insufficient_funds);
  for (std::uint32_t guess = 0; guess < max_terminal_guesses; ++guess) {
    EXPECT_FALSE(redeem('a', 201).value());
  }
  EXPECT_EQ(redeem('a', 200).error().code, base::ErrorCode::limit_exceeded);

  store.now += 30min - 1us;
  do_chores();
  EXPECT_EQ(redeem('a', 200).value(), first);
  EXPECT_FALSE(redeem('a', 200).value());
  store.now += 1us;
  EXPECT_FALSE(redeem('b', 200).value());
  do_chores(true);
  EXPECT_EQ(rows().books.accounts.at(account_of(order.wallet)).available(), 300);
  EXPECT_EQ(posted(destination), 200);
}

TEST_F(Flows, FilesTakeEachPaymentOnceAndAReturnedPayoutIsRefunded) {
  channel(Flow::bank_payout);
  const WithdrawalOrder order{
      Flow::bank_payout, open(Role::wallet, 1200), {}, 1, std::string(140, 'x')};
  for (int count = 0; count < 1200; ++count) {
    ASSERT_TRUE(attempt([&](auto& step) { return pay_out(rows().flows, order, person, step); }));
  }
  std::int64_t filed = 0;
  for (bool has_more = true; has_more;) {
    const auto found = find_waiting_payments(store.stored, {tenant, mzn});
    const Filing filing = attempt([&](auto& step) {
                            return file_payments(rows().pool, {tenant, mzn}, found, step);
                          }).value();
    filed += store.stored.at<PaymentFile>(filing.file).total.minor_units;
    has_more = filing.has_more;
  }
  EXPECT_EQ(filed, 1200);

  const auto comes_back = [&](auto& step) { return return_payment(rows().pool, {1}, "no", step); };
  EXPECT_FALSE(attempt(comes_back));
  ASSERT_TRUE(attempt([&](auto& step) { return mark_paid(rows().pool, {1}, step); }));
  EXPECT_EQ(posted(Role::pool), 1);
  EXPECT_FALSE(reject({1}));
  EXPECT_TRUE(attempt(comes_back));
  EXPECT_FALSE(attempt(comes_back));
  EXPECT_TRUE(reject({2}));
  EXPECT_EQ(posted(order.wallet), 2);
  EXPECT_EQ(posted(Role::pool), 0);
  EXPECT_EQ(posted(Role::payments_in_transit), 1198);
  EXPECT_EQ(posted(destination), 0);
}

TEST_F(Flows, ASharedDestinationIsPaidOnceUnlessItIsKeptForMonthEnd) {
  const auto settle = [&] {
    PartnerSettlement done;
    store.run([&](auto& step) { done = settle_partners(rows().pool, tenant, {}, step); });
    return done;
  };
  channel(Flow::atm_cash, {.partner = partner});
  channel(Flow::retail_cash_out, {.partner = partner});
  move(Role::adjustments, account_of(destination), 700);
  EXPECT_EQ(settle().payments.size(), 1);
  EXPECT_EQ(settle().payments.size(), 0);
  channel(Flow::value_added);
  move(Role::adjustments, account_of(destination), 5);
  EXPECT_EQ(settle().skipped.size(), 1);
  EXPECT_EQ(posted(Role::payments_in_transit), 700);
}

TEST_F(Flows, TheFloatIsToppedUpOnceForEachShortfall) {
  auto pool = store.stored.at<PoolAccount>({tenant, mzn});
  pool.float_target = 1000;
  ASSERT_TRUE(attempt([&](auto& step) { return put_pool(rows().pool, pool, step); }));
  do_chores();
  EXPECT_EQ(posted(Role::payments_in_transit), 1000);
  // Spend draws nothing until its net is paid.
  move(Role::adjustments, account(Role::card_settlement), 900);
  move(Role::adjustments, account(Role::card_float), 500);
  do_chores();
  EXPECT_EQ(posted(Role::payments_in_transit), 1000);

  const auto top_up = [&](auto& step) { return top_up_float(rows().pool, pool.id, step); };
  const PaymentId payment = attempt(top_up).value().payment;
  EXPECT_FALSE(attempt(top_up).value().payment);
  EXPECT_EQ(posted(Role::payments_in_transit), 1500);
  EXPECT_EQ(posted(Role::card_settlement), 900);
  EXPECT_EQ(posted(Role::card_float), -1000);
  ASSERT_TRUE(reject(payment));
  EXPECT_EQ(posted(Role::card_float), -500);
}

}  // namespace
}  // namespace treasury
