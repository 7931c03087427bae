#include <gtest/gtest.h>

#include "tests/store/sample_tables.hpp"
#include "tests/store/stepped_store.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using store::Fate;
using tables::Step;

class Writer : public testing::Test {
 protected:
  SampleTables& rows() { return store_.tables(); }

  void submit(store::Decide decide, std::uint64_t lane = 0,
              store::Priority priority = store::Priority::live) {
    auto work = store::make_work(std::move(decide), [](Fate) {}, priority);
    work->lane = lane;
    store_.writer().submit(std::move(work));
  }

  void change_everything(Step& step) {
    step.put(rows().scores, Score{1, 10});
    step.put(rows().notes, Note{"a", "text"});
    rows().append(step, "entry");
    rows().count(step);
  }

  void expect_nothing_changed() {
    EXPECT_EQ(store_.journal_bytes, 0);
    store_.run([&](Step& step) {
      EXPECT_EQ(rows().scores.find(1), nullptr);
      EXPECT_EQ(rows().note(step, "a"), "");
      EXPECT_EQ(step.next_id(rows().entries).number, 1);
      EXPECT_EQ(rows().total(), 0);
    });
  }

  SteppedStore<SampleTables> store_;
};

TEST_F(Writer, AnUndoneStepLeavesNoTrace) {
  store_.run([&](Step& step) {
    change_everything(step);
    change_everything(step);
    step.undo();
  });
  expect_nothing_changed();
}

TEST_F(Writer, AFullDiskUndoesChangesButAllowsReads) {
  store_.disk_full = true;
  EXPECT_EQ(store_.run([&](Step& step) { change_everything(step); }), Fate::disk_full);
  EXPECT_EQ(store_.run([](Step&) {}), Fate::durable);
  expect_nothing_changed();
}

TEST_F(Writer, AStepOverTheLimitIsUndone) {
  const auto oversized = [&](Step& step) {
    rows().append(step, std::string(Step::max_bytes, 'x'));
  };
  EXPECT_EQ(store_.run(oversized), Fate::too_large);
  expect_nothing_changed();
}

TEST_F(Writer, AMissIsNeverTakenForAbsenceAndItsStepAppliesOnce) {
  store_.run([&](Step& step) { step.put(rows().notes, Note{"a", "stored"}); });
  store_.restart();
  store_.run([&](Step& step) {
    rows().count(step);
    EXPECT_EQ(rows().note(step, "a"), "stored");
  });
  EXPECT_EQ(store_.loads, 1);
  EXPECT_EQ(rows().total(), 1);
}

TEST_F(Writer, ALaneKeepsItsOrderAndDelaysNoOther) {
  std::string order;
  submit([&](Step& step) { order += rows().note(step, "cold") + "1"; }, 7);
  submit([&](Step&) { order += "2"; }, 7);
  submit([&](Step&) { order += "x"; }, 8);
  store_.turn();
  submit([&](Step&) { order += "3"; }, 7);
  for (const auto& load : store_.writer().take_loads()) {
    store_.writer().loaded(load.ticket, load.miss.load(store_.stored));
  }
  store_.run_all();
  EXPECT_EQ(order, "x123");
}

TEST_F(Writer, WorkOnAnErrandChangesNothingAndHoldsOnlyItsLane) {
  struct Porch final : store::Errands {
    void take(store::Works works) override { std::ranges::move(works, std::back_inserter(away)); }
    store::Works away;
  } porch;
  std::string order;
  std::map<char, store::Work*> works;
  const auto submit_with_errand = [&](char name) {
    auto work = store::make_work(
        [&, name, has_been = false](Step& step) mutable {
          rows().count(step);
          if (std::exchange(has_been, true)) return order.push_back(name);
          works[name]->errand = &porch;
        },
        [](Fate) {});
    work->lane = 7;
    works[name] = work.get();
    store_.writer().submit(std::move(work));
  };
  submit_with_errand('1');
  submit_with_errand('2');
  submit([&](Step&) { order += "3"; }, 7);
  submit([&](Step&) { order += "x"; }, 8);
  for (const std::string_view expected : {"x", "x1"}) {
    store_.run_all();
    EXPECT_EQ(order, expected);
    EXPECT_EQ(rows().total(), expected.size() - 1);
    EXPECT_TRUE(store_.writer().is_waiting());
    ASSERT_EQ(porch.away.size(), 1);
    store_.writer().submit(std::move(std::exchange(porch.away, {}).front()));
  }
  store_.run_all();
  EXPECT_EQ(order, "x123");
  EXPECT_FALSE(store_.writer().is_waiting());
}

TEST_F(Writer, ASlowLoadCannotBringBackAnOldValue) {
  store_.run([&](Step& step) { step.put(rows().notes, Note{"a", "old"}); });
  store_.restart();
  std::string seen;
  submit([&](Step& step) { seen = rows().note(step, "a"); });
  store_.turn();
  const store::Load load = store_.writer().take_loads().at(0);
  const auto stale = load.miss.load(store_.stored);
  submit([&](Step& step) { step.put(rows().notes, Note{"a", "new"}); });
  for (int turn = 0; turn < 5; ++turn) store_.turn();
  store_.writer().loaded(load.ticket, stale);
  store_.run_all();
  EXPECT_EQ(seen, "new");
}

TEST_F(Writer, StoredRowsLeaveMemory) {
  for (int i = 0; i < 300; ++i) store_.run([&](Step& step) { change_everything(step); });
  for (int turn = 0; turn < 3; ++turn) store_.turn();
  EXPECT_FALSE(rows().entries.peek({1}).has_value());
  EXPECT_FALSE(rows().notes.peek("a").has_value());
  store_.run([&](Step& step) { EXPECT_EQ(step.at(rows().entries, {1}).text, "entry"); });
}

TEST_F(Writer, ACoalescedRowIsJournaledOnceInATurn) {
  for (int i = 0; i < 100; ++i) submit([&](Step& step) { rows().count(step); });
  store_.turn();
  EXPECT_LT(store_.journal_bytes, 10);
  EXPECT_EQ(store_.stored.at<Total>(0).sum, 100);
}

TEST_F(Writer, LiveWorkGoesFirstButCannotStarveAJob) {
  std::size_t live_before_slice = 0;
  submit([&](Step&) { live_before_slice = rows().total(); }, 0, store::Priority::background);
  for (int i = 0; i < 1000; ++i) submit([&](Step& step) { rows().count(step); });
  store_.run_all();
  EXPECT_EQ(live_before_slice, store::Writer::turn_decisions);
}

TEST_F(Writer, AJobCanBeMadeToWaitWhileLiveWorkGoesOn) {
  submit([&](Step& step) { rows().count(step); }, 0, store::Priority::background);
  submit([&](Step& step) { rows().count(step); });
  store::finish(store_.writer().turn({.now = store_.now, .background_waits = true}).works);
  EXPECT_EQ(rows().total(), 1);
  EXPECT_FALSE(store_.writer().has_live_work());
  store_.run_all();
  EXPECT_EQ(rows().total(), 2);
}

TEST_F(Writer, TimeNeverGoesBack) {
  const base::Instant before = store_.now;
  store_.turn();
  store_.now -= 1h;
  store_.run([&](Step& step) { EXPECT_EQ(step.now(), before); });
}

}  // namespace
}  // namespace test
