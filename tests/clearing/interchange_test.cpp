#include <gmock/gmock.h>

#include "clearing/batch.hpp"
#include "clearing/interchange/rewards.hpp"
#include "clearing/interchange/share.hpp"
#include "tests/store/stepped_store.hpp"
#include "wallets/wallets.hpp"

namespace clearing::interchange {
namespace {

using issuing::Operation;
using ledger::Role;

constexpr base::Currency meticais = base::Currency::mzn;
constexpr Month march = static_cast<Month>(2026 * 12 + 2);

TEST(Rates, TheFirstRowThatFitsWins) {
  using enum base::Country;
  RateTable table{.region_by_country = std::vector<RegionNumber>(RateTable::country_numbers),
                  .rates = {{.network = Network::visa, .bps = 1},
                            {.products = {"MCW"}, .bps = 2},
                            {.categories = {{5541, 5542}}, .bps = 3},
                            {.entry_modes = {issuing::EntryMode::chip}, .bps = 4},
                            {.merchant_region = 2, .cross_border = true, .bps = 5},
                            {.max_days = 3, .bps = 6},
                            {.trades = {Trade::purchase, Trade::refund}, .region = 1, .bps = 7}}};
  table.region_by_country[508] = 1;
  table.region_by_country[710] = 2;
  const std::pair<Sale, std::int64_t> cases[] = {
      {{.network = Network::visa, .product = "MCW"}, 1},
      {{.product = "MCW", .category = 5541}, 2},
      {{.category = 5542}, 3},
      {{.category = 5543, .entry_mode = issuing::EntryMode::chip}, 4},
      {{.home_country = mz, .merchant_country = za}, 5},
      {{.home_country = za, .merchant_country = za, .days = 3}, 6},
      {{.home_country = mz, .days = 4}, 7},
      {{.trade = Trade::refund, .home_country = mz}, -7},
      {{.trade = Trade::cash, .days = 0}, -6},
      {{.trade = Trade::cash, .home_country = mz}, 0},
      {{.merchant_country = za}, 0}};
  for (auto [sale, fee] : cases) {
    sale.amount = {10'000, meticais};
    EXPECT_EQ(table.quote(sale).value_or(Quote{}).fee, fee);
  }
}

TEST(Rates, AFeeIsRoundedHalfUpAndThenBounded) {
  const Rate rate{.bps = 150, .fixed = 10, .minimum = 12, .maximum = 100};
  EXPECT_EQ(rate.fee_on(1), 12);
  EXPECT_EQ(rate.fee_on(1099), 26);  // 16.485
  EXPECT_EQ(rate.fee_on(1100), 27);  // 16.5
  EXPECT_EQ(rate.fee_on(base::max_amount), 100);
}

TEST(Split, ThePartsAddUpWhateverTheRounding) {
  const Agreement agreement{.terms = {{.tiers = {{0, 5000}, {1000, 3333}},
                                       .sponsor = Terms::Sponsor{.bps = 1000, .fixed = 5}}}};
  const auto parts = [&](std::int64_t volume, std::int64_t net) {
    const Split split = split_of({{march}, {volume, net}}, agreement).value_or(Split{});
    return std::tuple(split.sponsor, split.issuer, split.tenant, split.loss_carried);
  };
  EXPECT_EQ(parts(999, 107), std::tuple(16, 46, 45, 0));
  EXPECT_EQ(parts(1000, 107), std::tuple(16, 30, 61, 0));
  EXPECT_EQ(parts(-5, 107), std::tuple(16, 46, 45, 0));
  EXPECT_EQ(parts(0, 4), std::tuple(4, 0, 0, 0));
  EXPECT_EQ(parts(0, -4), std::tuple(0, 0, 0, 4));
}

/// Cards with empty wallets. It is 14 March 2026.
class Rewarding : public testing::Test {
 protected:
  struct AllTables {
    explicit AllTables(tables::Catalog& catalog)
        : books(catalog),
          money(catalog, books),
          cards(catalog, money),
          pools(catalog, money),
          all(catalog, cards, pools) {}
    ledger::Tables books;
    wallets::Tables money;
    issuing::Tables cards;
    treasury::PaymentTables pools;
    clearing::Tables all;
  };

  Rewarding() {
    store.run([&](tables::Step& step) { EXPECT_TRUE(create_defaults(all().issuing, step)); });
    program = *find_program(all().issuing, "default");
    card = new_card();
  }

  void TearDown() override { EXPECT_THAT(faults(), testing::IsEmpty()); }

  clearing::Tables& all() { return store.tables().all; }

  hsm::Fingerprint new_card() {
    const hsm::Fingerprint made{{1}, {static_cast<char>(++cards_), 1}};
    store.run([&](tables::Step& step) {
      const auto wallet = open_wallet(all().wallets, {program.tenant, meticais}, step).value();
      EXPECT_TRUE(add_card(all().issuing, {{made}, program.id, wallet, {}, 3512}, step));
    });
    return made;
  }

  /// 1% in cashback, unless the rule says otherwise.
  void offer(RewardRule rule) {
    rule.currency = meticais;
    if (rule.kind == RewardKind::none) rule.kind = RewardKind::cashback;
    if (rule.rate.per == 0) rule.rate = {100, whole_bps};
    store.run([&](tables::Step& step) {
      step.put(all().interchange->programs, ProgramProfile{.id = program.id, .rewards = {rule}});
    });
  }

  Item sale(std::int64_t amount, Operation operation = Operation::purchase) {
    const base::Money money{amount, meticais};
    return {.facts = {.network = Network::mastercard,
                      .kind = Kind::presentment,
                      .operation = operation,
                      .is_credit = is_credit(operation),
                      .billing = money,
                      .settlement = money,
                      .arn = std::string_view(fmt::format("{:023}", ++sales_))},
            .presentment = {.card = card, .sale = {.amount = money, .merchant_category = 5411}}};
  }

  static Item reversal_of(Item item) {
    item.facts.is_reversal = true;
    item.facts.is_credit = !item.facts.is_credit;
    item.facts.interchange = -item.facts.interchange;
    return item;
  }

  Record post(std::vector<Item> items) {
    Record last;
    for (Item& item : items) item.complete();
    store.run([&](tables::Step& step) {
      Batch batch(all(), step);
      batch.load(items);
      for (const Item& item : items) last = batch.post({}, item).value();
      EXPECT_TRUE(batch.finish());
      step_bytes = step.bytes();
    });
    return last;
  }

  void move(const Record& record, const issuing::Destination& destination) {
    store.run([&](tables::Step& step) {
      Batch batch(all(), step);
      EXPECT_TRUE(batch.move(record, destination));
      EXPECT_TRUE(batch.finish());
    });
  }

  std::int64_t wallet(const hsm::Fingerprint& of) {
    return all().ledger.accounts.at(account_of(find_card(all().issuing, of)->wallet)).posted;
  }

  /// All the cashback that stands.
  std::int64_t paid() {
    const auto* entry =
        all().ledger.system_accounts.find({program.tenant, Role::rewards, meticais});
    return entry != nullptr ? -all().ledger.accounts.at(entry->account).posted : 0;
  }

  [[nodiscard]] std::vector<std::string> faults() const {
    tables::Findings findings;
    interchange::verify(store.stored, findings);
    ledger::verify(store.stored, {}, findings);
    return findings.faults();
  }

  test::SteppedStore<AllTables> store;
  issuing::Program program;
  hsm::Fingerprint card;
  std::size_t step_bytes = 0;

 private:
  int cards_ = 0;
  int sales_ = 0;
};

TEST_F(Rewarding, OnlySpendInAnIncludedCategoryEarns) {
  offer({.excluded = {{7995, 7995}}});
  Item bet = sale(10'000);
  bet.presentment.sale.merchant_category = 7995;
  post({bet, sale(10'000, Operation::cash), sale(10'000, Operation::quasi_cash)});
  EXPECT_EQ(paid(), 0);
  Item with_cash = sale(10'000, Operation::cashback);
  with_cash.presentment.sale.cashback = 4'000;
  post({sale(1'099), with_cash, sale(500, Operation::deposit)});
  EXPECT_EQ(paid(), 10 + 60);
  EXPECT_EQ(wallet(card), -41'099 + 500 + 70);
}

TEST_F(Rewarding, ATransactionsCapCoversAllItsParts) {
  offer({.transaction_cap = 50});
  for (const std::int64_t earned : {30, 50, 50}) {
    Item part = sale(3'000);
    part.facts.part = issuing::Part::more_follow;
    part.presentment.sale.trace_id = "MCC0000011222";
    post({part});
    EXPECT_EQ(paid(), earned);
  }
}

TEST_F(Rewarding, SpendBeyondTheMonthlyCapNeitherEarnsNorCosts) {
  offer({.monthly_cap = 100});
  post({sale(8'000), sale(5'000)});
  EXPECT_EQ(paid(), 100);
  post({sale(5'000, Operation::refund)});
  EXPECT_EQ(paid(), 80);
  post({sale(9'000)});
  EXPECT_EQ(paid(), 100);
  store.now += std::chrono::days(18);
  post({sale(20'000)});
  EXPECT_EQ(paid(), 200);
}

TEST_F(Rewarding, ARefundTakesNoMoreThanWasEarnedAndItsReversalGivesThatBack) {
  offer({});
  const Item refund = sale(9'000, Operation::refund);
  post({sale(2'000), refund});
  EXPECT_EQ(paid(), 0);
  post({reversal_of(refund)});
  EXPECT_EQ(paid(), 20);
}

TEST_F(Rewarding, AReversalTakesWhatItsOriginalEarnedAtTheOldRate) {
  offer({});
  const Item first = sale(2'000);
  post({first, sale(7'000)});
  offer({.rate = {500, whole_bps}});
  store.restart();
  post({reversal_of(first), reversal_of(sale(1'000))});
  EXPECT_EQ(paid(), 70);
}

TEST_F(Rewarding, AWonDisputeTakesItsPartOnce) {
  offer({});
  const Record record = post({sale(9'000), sale(10'000)});
  for (const auto& [won, left] : {std::pair{4'000, 150}, {10'000, 90}, {10'000, 90}}) {
    store.run([&, amount = won](tables::Step& step) {
      EXPECT_TRUE(take_back_reward(all(), record.id, amount, step));
    });
    EXPECT_EQ(paid(), left);
  }
}

TEST_F(Rewarding, TheRewardFollowsAMovedRecordAndEndsWithAWriteOff) {
  offer({});
  const hsm::Fingerprint other = new_card();
  move(post({sale(5'000)}), {.card = find_card(all().issuing, other)->id});
  EXPECT_EQ(wallet(card), 0);
  EXPECT_EQ(wallet(other), -4'950);
  move(post({sale(3'000)}), {.is_written_off = true});
  EXPECT_EQ(wallet(card), 0);
  EXPECT_EQ(paid(), 50);
}

TEST_F(Rewarding, ADifferenceIsWithdrawnFromTheMonthThatIsOpen) {
  store.run([&](tables::Step& step) {
    EXPECT_TRUE(add_rate_table(*all().interchange, {.rates = {{"75", {}}}}, step));
  });
  Item item = sale(5'000);
  item.facts.interchange = 7;
  const Record record = post({item});
  store.now += std::chrono::days(18);
  move(record, {.is_written_off = true});
  const MonthKey april{month_after(march), program.tenant, meticais};
  EXPECT_TRUE(store.stored.at<Difference>({april, record.id}).is_withdrawn);
  EXPECT_EQ(store.stored.at<Statement>(april).sums.net(), 0);
  EXPECT_EQ(store.stored.at<Statement>({march, program.tenant, meticais}).sums.net(), 7);
}

TEST_F(Rewarding, ASliceOfRewardedRecordsThatAllDifferFitsInAStep) {
  offer({});
  store.run([&](tables::Step& step) {
    EXPECT_TRUE(add_rate_table(*all().interchange, {.rates = {{"75", {}}}}, step));
  });
  const std::string wide(63, 'W');
  std::vector<Item> items;
  for (int count = 0; count < 200; ++count) {
    card = new_card();
    Item& item = items.emplace_back(sale(999'999'999'900));
    item.facts.interchange = 9'999'999'999;
    item.facts.designator = std::string_view(fmt::format("{:04}", count));
    item.facts.acquirer = item.facts.originator = wide.c_str();
    item.facts.point_of_service = item.presentment.sale.reference = wide.c_str();
    item.presentment.sale.merchant_id = wide.c_str();
    item.presentment.sale.merchant_name = wide.c_str();
    item.presentment.sale.trace_id = wide.c_str();
  }
  post(items);
  EXPECT_EQ(paid(), 200 * 9'999'999'999);
  EXPECT_LT(step_bytes, tables::Step::max_bytes * 7 / 8);
  RecordProperty("step_bytes", static_cast<int>(step_bytes));
}

TEST_F(Rewarding, VerifyFindsASumThatItsRowsDoNotBearOut) {
  offer({});
  post({sale(5'000)});
  const auto sound = store.stored.at<Statement>({march, program.tenant, meticais});
  for (const auto sum : {&Sums::on_cash, &Sums::network_fees, &Sums::cashback}) {
    Statement damaged = sound;
    ++(damaged.sums.*sum);
    store.stored.overwrite(damaged);
    EXPECT_THAT(faults(), testing::Contains(testing::HasSubstr("is out by 1")));
  }
  store.stored.overwrite(sound);
}

}  // namespace
}  // namespace clearing::interchange
