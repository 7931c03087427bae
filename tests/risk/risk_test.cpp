#include <gmock/gmock.h>

#include "risk/engine.hpp"
#include "risk/rulebook.hpp"
#include "tests/store/stepped_store.hpp"

namespace risk {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr base::Money mzn(std::int64_t centavos) { return {centavos, base::Currency::mzn}; }
constexpr Parties holder{.tenant = 1, .program = 2, .customer = 3, .card = 4};

std::string span_around(const char* zone, const char* time, Period period) {
  Calendar calendar(base::find_zone(zone).value_or(base::Zone{}));
  const auto span = calendar.around(base::parse_instant(time).value_or(base::Instant{}), period);
  return base::format_instant(span.start).substr(0, 16) + " " +
         base::format_instant(span.end).substr(0, 16);
}

TEST(Calendars, FollowTheZonesClocks) {
  // 22:00 UTC on Sunday the 15th is midnight in Maputo.
  const char* const monday = "2026-03-15T22:00:00Z";
  EXPECT_EQ(span_around("Africa/Maputo", monday, Period::day), "2026-03-15T22:00 2026-03-16T22:00");
  EXPECT_EQ(span_around("Africa/Maputo", monday, Period::week),
            "2026-03-15T22:00 2026-03-22T22:00");
  EXPECT_EQ(span_around("UTC", monday, Period::week), "2026-03-09T00:00 2026-03-16T00:00");
  EXPECT_EQ(span_around("Africa/Maputo", monday, Period::year),
            "2025-12-31T22:00 2026-12-31T22:00");
  EXPECT_EQ(span_around("Europe/Lisbon", monday, Period::month),
            "2026-03-01T00:00 2026-03-31T23:00");
  EXPECT_EQ(span_around("Europe/Lisbon", "2026-10-25T12:00:00Z", Period::day),
            "2026-10-24T23:00 2026-10-26T00:00");
  // On 4 November 2018 the clocks of Sao Paulo went from midnight straight to 01:00.
  EXPECT_EQ(span_around("America/Sao_Paulo", "2018-11-04T12:00:00Z", Period::day),
            "2018-11-04T03:00 2018-11-05T02:00");
}

TEST(Windows, AreReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_window(" Month "), Window{Period::month});
  EXPECT_EQ(parse_window("24 H"), Window{.seconds = 86'400});
  EXPECT_EQ(parse_window("366d"), Window{.seconds = 31'622'400});
  for (const char* bad : {"", "d", "0s", "367d", "-1h", "1.5h", "10", "4294967297s", "daily"}) {
    EXPECT_EQ(parse_window(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_window({.seconds = 5400}), "90m");
}

TEST(Drafts, ABadOneNamesItsField) {
  const Window hour{.seconds = 3600};
  const std::vector<std::pair<risk::Test, std::string>> drafts{
      {{Kind::block}, "when"},
      {{Kind::amount_limit}, "max_amount"},
      {{.kind = Kind::amount_limit, .max_amount = mzn(1), .window = hour}, "window"},
      {{.kind = Kind::velocity, .max_count = 1}, "window"},
      {{.kind = Kind::velocity, .window = hour}, "max_amount"},
      {{.kind = Kind::velocity, .max_count = 1, .window = hour, .per = Per::merchant}, "per"},
      {{.kind = Kind::pin_after_taps, .max_count = 1, .per = Per::customer}, "per"},
      {{.kind = Kind::card_testing, .max_count = 1, .window = hour}, "small_amount"},
      {{Kind::card_testing, {}, 1, mzn(1), {.seconds = 86'401}}, "window"},
      {{.kind = Kind::two_countries, .window = {Period::day}}, "window"}};
  for (const auto& [test, field] : drafts) {
    const auto rule = prepare({.test = test});
    EXPECT_EQ(rule ? "" : rule.error().field, field) << name_of(test.kind);
  }
}

TEST(Filters, ListsMayOverlapAndComeInAnyOrder) {
  const Filter filter =
      prepare({.filter = {.categories = {{{7995, 7995}, {3500, 3600}, {3000, 3999}, {3999, 4001}}},
                          .merchants = {{"B", "AA", "B"}, true}}})
          .value()
          .filter;
  for (const int category : {3000, 3700, 4001, 7995}) {
    EXPECT_EQ(check_filter(filter, {.category = static_cast<std::uint16_t>(category)}), Skip::none);
  }
  for (const int category : {0, 2999, 4002, 7996}) {
    EXPECT_EQ(check_filter(filter, {.category = static_cast<std::uint16_t>(category)}),
              Skip::category);
  }
  EXPECT_EQ(check_filter(filter, {.category = 3000, .merchant = "AA"}), Skip::merchant);
  EXPECT_EQ(check_filter(filter, {.category = 3000, .merchant = "A"}), Skip::none);
}

TEST(DeviceTokens, NeedNoPinAndLeaveTheCardsTapsAlone) {
  const Rule rule = prepare({.test = {.kind = Kind::pin_after_taps, .max_count = 1}}).value();
  const Facts card{.traits = trait::contactless, .total = 5};
  const Facts phone{.traits = trait::contactless | trait::device_token, .total = 5};
  EXPECT_EQ(check_concern(rule, card), Skip::none);
  EXPECT_EQ(check_concern(rule, phone), Skip::verified);
  EXPECT_EQ(check_concern({.test = {Kind::pin_above, mzn(1)}}, phone), Skip::verified);

  Calendar utc;
  const auto calendar = [&]() -> Calendar& { return utc; };
  const Shift tap{.event = 1, .to = 5};
  Buckets buckets;
  EXPECT_TRUE(tally(rule, card, {.shifts = {&tap, 1}}, calendar, buckets));
  EXPECT_FALSE(tally(rule, phone, {.shifts = {&tap, 1}}, calendar, buckets));
  EXPECT_EQ(read(rule, card, {}, buckets).count, 1U);
}

class Rulebook : public testing::Test {
 protected:
  void TearDown() override { EXPECT_THAT(faults(), IsEmpty()); }

  base::Result<RuleId> add(const risk::Test& test, Scope scope = {Level::program, 2}) {
    base::Result<RuleId> id;
    store.run([&](tables::Step& step) {
      id = create_rule(store.tables(), {.test = test, .scope = scope}, step);
    });
    return id;
  }

  void small_attempt_at(const std::string& merchant) {
    Calendar calendar;
    store.run([&](tables::Step& step) {
      count(
          store.tables(), holder, {.merchant = merchant}, {.now = step.now(), .is_attempt = true},
          [&]() -> Calendar& { return calendar; }, step);
    });
  }

  std::vector<std::size_t> row_sizes() {
    std::vector<std::size_t> sizes;
    store.stored.all<Counters>([&](const Counters& row) { sizes.push_back(row.buckets.size()); });
    return sizes;
  }

  std::vector<std::string> faults() {
    tables::Findings findings;
    verify(store.stored, findings);
    return findings.faults();
  }

  test::SteppedStore<Tables> store;
};

TEST_F(Rulebook, KnowsTheRulesOfEveryVersion) {
  const RuleId first = add({Kind::amount_limit, mzn(10)}, {Level::card, 4}).value();
  ASSERT_TRUE(add({Kind::amount_limit, mzn(20)}));
  ASSERT_TRUE(add({Kind::amount_limit, mzn(30)}, {Level::card, 5}));
  store.run([&](tables::Step& step) {
    EXPECT_TRUE(
        update_rule(store.tables(), {.id = first, .test = {Kind::pin_above, mzn(40)}}, step));
  });
  store.run([&](tables::Step& step) { delete_rule(store.tables(), first, step); });
  const auto limits_at = [&](std::uint64_t version) {
    std::vector<std::int64_t> limits;
    for (const Rule& rule : rules_at(store.stored, holder, {version})) {
      limits.push_back(rule.test.max_amount.minor_units);
    }
    return limits;
  };
  EXPECT_THAT(limits_at(0), IsEmpty());
  EXPECT_THAT(limits_at(1), ElementsAre(10));
  EXPECT_THAT(limits_at(3), ElementsAre(20, 10));
  EXPECT_THAT(limits_at(4), ElementsAre(20, 40));
  EXPECT_THAT(limits_at(5), ElementsAre(20));
}

TEST_F(Rulebook, AScopeHoldsOnlySoManyRules) {
  const risk::Test counting{.kind = Kind::pin_after_taps, .max_count = 5};
  for (std::size_t made = 0; made < max_counters_in_a_scope; ++made) ASSERT_TRUE(add(counting));
  EXPECT_EQ(add(counting).error().text(),
            "scope: has 32 rules that count already, which is the most");
  for (std::size_t made = max_counters_in_a_scope; made < max_rules_in_a_scope; ++made) {
    ASSERT_TRUE(add({Kind::amount_limit, mzn(1)}));
  }
  EXPECT_FALSE(add({Kind::amount_limit, mzn(1)}));
}

TEST_F(Rulebook, MerchantsAreBoundedAndSwept) {
  ASSERT_TRUE(add({Kind::card_testing, {}, 5, mzn(100), {.seconds = 60}, Per::merchant}));
  store.tables().max_watched_merchants = 20;
  for (int shop = 0; shop < 50; ++shop) small_attempt_at(std::to_string(shop));
  EXPECT_EQ(row_sizes().size(), 20U);
  store.restart();
  for (int shop = 50; shop < 70; ++shop) {
    store.now += 1min;
    small_attempt_at(std::to_string(shop));
  }
  EXPECT_EQ(row_sizes().size(), 1U);
}

TEST_F(Rulebook, ACardKeepsFewBucketsAndNoneOfADeadRule) {
  const risk::Test burst{Kind::card_testing, {}, 5, mzn(100), {.seconds = 300}};
  const RuleId dead = add(burst).value();
  ASSERT_TRUE(add(burst));
  for (int second = 0; second < 700; second += 3, store.now += 3s) small_attempt_at("");
  store.run([&](tables::Step& step) { delete_rule(store.tables(), dead, step); });
  small_attempt_at("");
  EXPECT_THAT(row_sizes(), ElementsAre(testing::AnyOf(30U, 31U)));
}

TEST_F(Rulebook, VerifyFindsDamage) {
  const Rule rule = store.stored.at<Rule>(add({Kind::amount_limit, mzn(10)}).value());
  Rule changed = rule;
  changed.deleted = true;
  store.stored.overwrite(changed);
  EXPECT_THAT(faults(), ElementsAre("rule 1 is not as its revision says",
                                    "rule 1 and its scope's set disagree",
                                    "the summary of the rules is wrong"));
  store.stored.overwrite(rule);
  store.stored.overwrite(Counters{{Per::card, 4}, {{.counter = {1}, .amount = -1}}});
  EXPECT_THAT(faults(), ElementsAre("the counters of card 4 are unsound"));
  store.stored.overwrite(Counters{{Per::card, 4}});
}

}  // namespace
}  // namespace risk
