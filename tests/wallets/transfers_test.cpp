#include <gtest/gtest.h>

#include "tests/store/stepped_store.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/wallets.hpp"

namespace wallets {
namespace {

using namespace std::chrono_literals;
using base::Currency;
using ledger::AccountId;
using ledger::Role;

TEST(FriendlyIds, CatchEveryWrongDigitAndEverySwapOfNeighbours) {
  EXPECT_EQ(format_friendly_id('W', 572), "W00005724");  // The usual worked example.
  EXPECT_EQ(parse_friendly_id('W', " w 0000-572.4"), 572);
  EXPECT_FALSE(parse_friendly_id('W', "W5724") || parse_friendly_id('P', "W00005724"));
  const std::string id = format_friendly_id('W', 9'182'736);
  for (std::size_t place = 1; place < id.size(); ++place) {
    for (char digit = '0'; digit <= '9'; ++digit) {
      std::string typed = id;
      typed[place] = digit;
      EXPECT_EQ(parse_friendly_id('W', typed).has_value(), typed == id);
    }
    std::string swapped = id;
    std::swap(swapped[place - 1], swapped[place]);
    EXPECT_EQ(parse_friendly_id('W', swapped).has_value(), swapped == id);
  }
}

TEST(Tariffs, ChargeByBandWithinTheirBoundsAndRoundHalfUp) {
  Tariff tariff{.commission = {.bps = 100,
                               .bands = {{.up_to = 10'000, .fixed = 294}, {20'000, 5, 25}},
                               .minimum = 40,
                               .maximum = 900},
                .stamp_tax_bps = 200};
  for (const auto& [amount, commission, tax] : std::vector<std::array<std::int64_t, 3>>{
           {0, 0, 0},
           {10'000, 294, 6},  // 5.88
           {10'001, 40, 1},   // 5 + 25.0025 is under the minimum.
           {19'800, 55, 1},   // 5 + 49.5
           {22'449, 224, 4},  // 224.49, and 4.48
           {22'450, 225, 5},  // 224.5, and 4.5
           {base::max_amount, 900, 18}}) {
    EXPECT_EQ(tariff.charge_on(amount), (Charge{{}, commission, tax})) << amount;
  }
  tariff.tax_payer = TaxPayer::tenant;
  EXPECT_EQ(tariff.charge_on(10'000), (Charge{{}, 288, 6}));
}

class Transfers : public testing::Test {
 protected:
  struct Books {
    explicit Books(tables::Catalog& catalog) : ledger(catalog), wallets(catalog, ledger) {}
    ledger::Tables ledger;
    Tables wallets;
  };

  Transfers() {
    tenant = run([&](auto& step) { return create_tenant(tables(), "kul", "Kul", step); }).value();
    payer = open({.opening_balance = 100'000});
    payee = open({});
  }

  void TearDown() override {
    tables::Findings findings;
    ledger::ClaimedHolds holds;
    verify(store.stored, findings);
    verify_transfers(store.stored, holds, findings);
    ledger::verify(store.stored, holds, findings);
    EXPECT_EQ(findings.faults(), std::vector<std::string>{});
  }

  Tables& tables() { return store.tables().wallets; }

  /// Nothing is undone, so a refusal that changed something would show.
  template <class Change>
  std::invoke_result_t<Change, tables::Step&> run(const Change& change) {
    std::invoke_result_t<Change, tables::Step&> result;
    store.run([&](tables::Step& step) { result = change(step); });
    return result;
  }

  AccountId open(NewWallet wallet) {
    wallet.tenant = tenant;
    wallet.currency = Currency::mzn;
    return account_of(run([&](auto& step) { return open_wallet(tables(), wallet, step); }).value());
  }
  AccountId account(Role role) {
    return run([&](auto& step) {
      return system_account(tables().ledger, {tenant, role, Currency::mzn}, step);
    });
  }
  std::int64_t balance(AccountId id) { return tables().ledger.accounts.at(id).posted; }
  std::int64_t balance(Role role) { return balance(account(role)); }

  void price(Tariff tariff) {
    tariff.tenant = tenant;
    tariff.currency = Currency::mzn;
    if (tariff.flow == Flow::none) tariff.flow = Flow::transfer;
    EXPECT_TRUE(run([&](auto& step) { return add_tariff(tables(), tariff, step); }));
  }
  ChannelId add_channel(Channel channel) {
    channel.tenant = tenant;
    channel.currency = Currency::mzn;
    channel.enabled = true;
    return run([&](auto& step) { return put_channel(tables(), channel, step); }).value();
  }

  base::Result<TransferId> make(const Order& order) {
    return run([&](auto& step) { return make_transfer(tables(), order, step); });
  }
  std::string outcome(const Order& order) {
    const auto made = make(order);
    return made ? "done" : made.error().message;
  }
  std::string send(std::int64_t amount) { return outcome({Flow::transfer, payer, payee, amount}); }

  test::SteppedStore<Books> store;
  base::TenantId tenant;
  AccountId payer;
  AccountId payee;
};

TEST_F(Transfers, EachRouteWithThePartnerBankHasItsFeeAccountAndItsNetPosition) {
  price({.commission = {294}, .stamp_tax_bps = 200});
  const AccountId fiduciary = account(Role::fiduciary);
  const auto books = [&] {
    return std::array{balance(payer),
                      balance(payee),
                      balance(fiduciary),
                      balance(Role::commission),
                      balance(Role::stamp_tax),
                      balance(Role::bank_commission),
                      balance(Role::bank_stamp_tax),
                      balance(Role::bank_fees_receivable)};
  };
  using Row = std::array<std::int64_t, 8>;
  for (const auto& [order, after] : std::vector<std::pair<Order, Row>>{
           {{Flow::transfer, payer, payee, 10'000}, {89'700, 10'000, 0, 294, 6, 0, 0, 0}},
           {{Flow::to_partner_bank, payer, fiduciary, 10'000},
            {79'400, 10'000, 10'000, 588, 12, 0, 0, 0}},
           {{Flow::from_partner_bank, fiduciary, payee, 10'000},
            {79'400, 20'000, 0, 588, 12, 294, 6, -300}},
           {{Flow::within_partner_bank, fiduciary, fiduciary, 10'000},
            {79'400, 20'000, 0, 588, 12, 588, 12, -600}}}) {
    EXPECT_EQ(outcome(order), "done");
    EXPECT_EQ(books(), after) << name_of(order.flow);
  }
}

TEST_F(Transfers, TheFeeNeedsFundsTooOrComesOutOfWhatTheReceiverGets) {
  price({.commission = {300}});
  EXPECT_EQ(send(99'701), "the available balance is too low");
  store.now += 1s;
  price({.commission = {300}, .payer = FeePayer::receiver});
  EXPECT_EQ(send(299), "the fee is more than the amount");
  EXPECT_EQ(send(100'000), "done");
  EXPECT_EQ(balance(payee), 99'700);
}

TEST_F(Transfers, AHeldTransferKeepsItsPriceAndEndsOnce) {
  price({.commission = {300}});
  price({.effective_from = store.now + 1h, .commission = {500}});
  const auto hold = [&] {
    return run([&](auto& step) {
             return hold_transfer(tables(), {Flow::transfer, payer, payee, 40'000}, step);
           })
        .value();
  };
  const TransferId kept = hold();
  const TransferId dropped = hold();
  EXPECT_EQ(send(19'101), "the available balance is too low");
  store.now += 1h;
  store.restart();
  for (const bool is_first : {true, false}) {
    EXPECT_EQ(run([&](auto& step) { return complete_transfer(tables(), kept, step); }).has_value(),
              is_first);
    EXPECT_EQ(
        run([&](auto& step) { return fail_transfer(tables(), dropped, "", step); }).has_value(),
        is_first);
  }
  EXPECT_EQ(send(1), "done");
  EXPECT_EQ(balance(payer), 100'000 - 40'300 - 501);
  for (const bool is_first : {true, false}) {
    EXPECT_EQ(
        run([&](auto& step) { return reverse_transfer(tables(), kept, {}, step); }).has_value(),
        is_first);
  }
  EXPECT_EQ(balance(payer), 100'000 - 501);
}

TEST_F(Transfers, ATopUpNeedsItsSourceAndEarlyCreditStopsAtTheCap) {
  const AccountId source = open({.role = Role::source});
  const AccountId owed = open({.role = Role::receivable, .cap = 700});
  const ChannelId channel = add_channel(
      {.flow = Flow::card_funding, .source = {source.number}, .receivable = {owed.number}});
  const auto top_up = [&](AccountId from, std::int64_t amount) {
    return outcome({Flow::card_funding, from, payee, amount, channel});
  };
  EXPECT_EQ(top_up(owed, 1), "the channel's source wallet cannot cover it");
  EXPECT_EQ(outcome({Flow::allocation, account(Role::root), source, 1000}), "done");
  EXPECT_NE(outcome({Flow::manual, source, payee, 1}), "done");
  EXPECT_EQ(top_up(owed, 700), "done");
  EXPECT_EQ(top_up(owed, 1), "it would pass the cap of the channel's receivable");
  EXPECT_EQ(top_up(account(Role::pool), 301), "the channel's source wallet cannot cover it");
  EXPECT_EQ(top_up(account(Role::pool), 300), "done");
  EXPECT_EQ((std::array{balance(payee), balance(source), balance(Role::root), balance(Role::pool)}),
            (std::array<std::int64_t, 4>{1000, 0, 0, -300}));
}

TEST_F(Transfers, APartnersFeeIsTheTenantsCostAndJoinsThePartnersDestination) {
  const AccountId atms = open({.role = Role::destination});
  const ChannelId channel = add_channel({.flow = Flow::atm_cash, .destination = {atms.number}});
  price({.flow = Flow::atm_cash, .commission = {1}});
  price({.flow = Flow::atm_cash, .channel = channel, .commission = {50}, .third_party = {20}});
  EXPECT_EQ(outcome({Flow::atm_cash, payer, atms, 1000, channel}), "done");
  EXPECT_EQ((std::array{balance(payer), balance(atms), balance(Role::third_party_costs)}),
            (std::array<std::int64_t, 3>{98'950, 1020, -20}));
}

TEST_F(Transfers, LimitsCoverACustomersWalletsInTheTenantsDayAndYear) {
  store.now = std::chrono::sys_days(2026y / 12 / 30) + 21h;
  const auto type = run([&](tables::Step& step) {
                      Tenant maputo = tables().tenants.at(tenant);
                      maputo.time_zone = "Africa/Maputo";
                      step.put(tables().tenants, maputo);
                      return put_wallet_type(tables(),
                                             {.tenant = tenant,
                                              .currency = Currency::mzn,
                                              .limits = {{1, 10'000, 400, 700, 1000}, {2}}},
                                             step);
                    }).value();
  const auto customer =
      run([&](auto& step) { return create_customer(tables(), {tenant}, step); }).value();
  const AccountId rich = payer;
  payer = open({.customer = customer, .opening_balance = 5000, .type = type});
  const AccountId second = open({.customer = customer, .opening_balance = 4000, .type = type});

  EXPECT_EQ(outcome({Flow::transfer, rich, second, 1001}),
            "it would pass the receiver's balance limit of MZN 100.00");
  EXPECT_EQ(outcome({Flow::transfer, payer, second, 2000}), "done");
  EXPECT_EQ(send(401), "it would pass the per-transaction limit of MZN 4.00");
  EXPECT_EQ(send(400), "done");
  const TransferId undone = make({Flow::transfer, second, payee, 300}).value();
  EXPECT_EQ(send(1), "it would pass the daily limit of MZN 7.00");
  EXPECT_TRUE(run([&](auto& step) { return reverse_transfer(tables(), undone, {}, step); }));
  EXPECT_EQ(send(300), "done");
  store.now += 1h;
  store.restart();
  EXPECT_EQ(send(301), "it would pass the yearly limit of MZN 10.00");
  store.now += 24h;
  EXPECT_EQ(send(400), "done");
}

TEST_F(Transfers, ABlockStopsBothWaysButNotTheBackOffice) {
  const auto set = [&](AccountId wallet, ledger::AccountState state) {
    return run([&](auto& step) {
             return set_wallet_state(tables(), {wallet.number}, state, "", step);
           })
        .has_value();
  };
  EXPECT_FALSE(set(payer, ledger::AccountState::closed));
  EXPECT_TRUE(set(payer, ledger::AccountState::blocked));
  EXPECT_EQ(send(1), "the wallet is blocked");
  EXPECT_EQ(outcome({Flow::manual, payer, account(Role::adjustments), 1}), "done");
  EXPECT_TRUE(set(payer, ledger::AccountState::open) && set(payee, ledger::AccountState::closed));
  EXPECT_EQ(send(1), "the wallet is closed");
  EXPECT_FALSE(set(payee, ledger::AccountState::open));
}

}  // namespace
}  // namespace wallets
