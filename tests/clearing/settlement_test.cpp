#include <gtest/gtest.h>

#include "clearing/settlement/payment.hpp"
#include "clearing/settlement/tally.hpp"
#include "tests/store/stepped_store.hpp"

namespace clearing::settlement {
namespace {

using base::Currency;
using ledger::Role;

class Settling : public testing::Test {
 protected:
  struct AllTables {
    explicit AllTables(tables::Catalog& catalog)
        : books(catalog),
          money(catalog, books),
          pools(catalog, money),
          own(catalog, pools),
          records(catalog) {}
    ledger::Tables books;
    wallets::Tables money;
    treasury::PaymentTables pools;
    Tables own;
    tables::Table<Record> records;
  };

  void TearDown() override { EXPECT_EQ(faults(), std::vector<std::string>{}); }

  /// A purchase that is billed in MZN and settled in USD or, if it is negative, a refund.
  void clear(std::uint64_t tenant, std::int64_t billed, std::int64_t settled) {
    store.run([&](tables::Step& step) {
      const Record record{.id = step.next_id(store.tables().records),
                          .facts = {.network = Network::mastercard,
                                    .kind = Kind::presentment,
                                    .operation = billed < 0 ? issuing::Operation::refund
                                                            : issuing::Operation::purchase,
                                    .is_credit = billed < 0,
                                    .billing = {std::abs(billed), Currency::mzn},
                                    .settlement = {std::abs(settled), Currency::usd}},
                          .cleared = {.tenant = {tenant}},
                          .booked_to = Role::card_settlement};
      step.put(store.tables().records, record);
      Tally tally;
      tally.add(record);
      EXPECT_TRUE(tally.book(store.tables().own, step));
    });
  }

  bool pay(base::Money amount) {
    bool is_paid = false;
    store.run([&](tables::Step& step) {
      is_paid = store.tables().pools.nets->pay({1}, {1, {}, amount, true}, step).has_value();
    });
    return is_paid;
  }

  std::int64_t posted(std::uint64_t tenant, Role role, Currency currency) const {
    const auto entry = store.stored.find<ledger::SystemAccount>({{tenant}, role, currency});
    return entry ? store.stored.at<ledger::Account>(entry->account).posted : 0;
  }

  std::vector<std::string> faults() const {
    tables::Findings findings;
    verify(store.stored, findings);
    ledger::verify(store.stored, {}, findings);
    return findings.faults();
  }

  test::SteppedStore<AllTables> store;
};

TEST_F(Settling, APaymentInAnotherCurrencyIsSharedToTheLastUnit) {
  for (const std::uint64_t tenant : {1U, 2U, 3U}) clear(tenant, 6400, 100);
  ASSERT_TRUE(pay({19'000, Currency::mzn}));
  EXPECT_EQ(posted(1, Role::card_float, Currency::mzn), 6334);
  for (const std::uint64_t tenant : {2U, 3U}) {
    EXPECT_EQ(posted(tenant, Role::card_float, Currency::mzn), 6333);
    EXPECT_EQ(posted(tenant, Role::exchange_result, Currency::mzn), 67);
    EXPECT_EQ(posted(tenant, Role::exchange_position, Currency::mzn), 0);
    EXPECT_EQ(posted(tenant, Role::exchange_position, Currency::usd), 0);
    EXPECT_EQ(posted(tenant, Role::network_payable, Currency::usd), 0);
  }
  EXPECT_FALSE(pay({19'000, Currency::mzn}));
}

TEST_F(Settling, APartPaymentIsSharedInProportionEvenWithATenantThatIsOwed) {
  clear(1, 19'200, 300);
  clear(2, -6400, -100);
  ASSERT_TRUE(pay({50, Currency::usd}));
  EXPECT_EQ(posted(1, Role::network_payable, Currency::usd), 225);
  EXPECT_EQ(posted(2, Role::network_payable, Currency::usd), -75);
}

TEST_F(Settling, AnExcessIsThePlatformsUntilALateRecordExplainsIt) {
  clear(1, 6400, 100);
  ASSERT_TRUE(pay({130, Currency::usd}));
  EXPECT_EQ(posted(0, Role::network_payable, Currency::usd), -30);
  clear(2, 1920, 30);
  for (const std::uint64_t tenant : {0U, 1U, 2U}) {
    EXPECT_EQ(posted(tenant, Role::network_payable, Currency::usd), 0);
  }
  EXPECT_EQ(posted(0, Role::card_float, Currency::usd), 0);
  EXPECT_EQ(posted(2, Role::card_float, Currency::usd), 30);
}

TEST_F(Settling, VerifyFindsAShareThatItsRecordsAndPostingsDoNotBearOut) {
  clear(1, 6400, 100);
  const auto put = [&](const Share& share) {
    store.run([&](tables::Step& step) { step.put(store.tables().own.shares, share); });
  };
  const auto share = store.stored.at<Share>({{1}, {1}});
  Share altered = share;
  ++altered.sums.purchases.amount;
  put(altered);
  EXPECT_EQ(faults().size(), 3U);
  put(share);
}

TEST(SettlementRates, AreThePriceOfAMajorUnit) {
  const auto yen = static_cast<Currency>(392);
  EXPECT_EQ(parse_rate("63,91", Currency::mzn, Currency::usd).value_or(Rate{}).cost_of(100), 6391);
  const Rate in_yen = parse_rate("150.50", yen, Currency::usd).value_or(Rate{});
  EXPECT_EQ(in_yen.cost_of(-100), -151);
  EXPECT_EQ(format_rate(in_yen, Currency::usd), "150.5");
  for (const char* bad : {"", "0", "0.0", ".5", "-1", "1e3", "1.2.3", "1234567890"}) {
    EXPECT_FALSE(parse_rate(bad, Currency::mzn, Currency::usd)) << bad;
  }
}

}  // namespace
}  // namespace clearing::settlement
