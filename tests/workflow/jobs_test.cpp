#include <gmock/gmock.h>

#include <csignal>
#include <limits>

#include "base/text.hpp"
#include "tests/base/temp_folder.hpp"
#include "workflow/submission.hpp"

namespace workflow {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

template <class T>
T must(base::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

struct EntryTag;
/// One for each time that a row was applied.
struct Entry {
  static constexpr tables::Spec spec{19, "entries"};
  base::Id<EntryTag> id;
  std::uint64_t value = 0;

  static auto fields(auto& self) { return std::tie(self.value); }
};

/// A row is a number. One that starts with `!` is refused after it has changed something.
class EntrySlice final : public Slice {
 public:
  EntrySlice(tables::Table<Entry>& entries, std::span<const std::string_view> rows)
      : entries_(entries), rows_(rows.begin(), rows.end()) {}

  base::Result<Made, RefusedRow> apply(std::size_t row, tables::Step& step) override {
    const Entry entry{step.next_id(entries_), base::parse_digits(rows_[row]).value_or(0)};
    step.put(entries_, entry);
    if (rows_[row].starts_with('!')) return tl::unexpected(RefusedRow{row + 1, "value", "no"});
    return Made{entry.id.number, entry.value};
  }

 private:
  tables::Table<Entry>& entries_;
  std::vector<std::string> rows_;
};

struct Node {
  explicit Node(const base::TempFolder& folder, std::uint64_t reserve_bytes = 0) {
    if (!exists(folder / "journal")) must(store::Store::create(folder.path()));
    store = must(
        store::Store::open({.folder = folder.path(), .reserve_bytes = reserve_bytes}, catalog));
  }

  /// `before_slice` runs on the runner's thread, with the number of slices that it has prepared.
  void start(
      const std::function<void(int)>& before_slice = [](int) {}, const std::string& key = "key") {
    const Sealing sealing{
        [key](std::string_view, std::string_view clear) { return key + std::string(clear); },
        [key](std::string_view, std::string_view sealed) -> base::Result<std::string> {
          if (sealed.starts_with(key)) return std::string(sealed.substr(key.size()));
          return base::fail(base::ErrorCode::damaged, "", "the wrong key");
        }};
    const JobKind kind{"entries", [this, before_slice, slices = 0](auto rows) mutable {
                         before_slice(slices++);
                         return std::make_unique<EntrySlice>(entries, rows);
                       }};
    runner = must(JobRunner::start(*store, tables, sealing, {kind}));
  }

  /// It comes only once every earlier job is over.
  [[nodiscard]] std::unique_ptr<Submission> turn() const {
    return must(Submission::take_turn(*runner, [] { return true; }));
  }

  [[nodiscard]] std::unique_ptr<Submission> stage(std::uint64_t rows) const {
    auto submission = turn();
    must(submission->begin("entries", {}));
    for (std::uint64_t row = 1; row <= rows; ++row) must(submission->add(std::to_string(row)));
    return submission;
  }

  [[nodiscard]] Job job() const {
    Job first;
    must(store->read([&](const tables::Reader& stored) {
      first = stored.at<Job>({1});
      tables::Findings findings;
      verify_jobs(stored, findings);
      EXPECT_THAT(findings.faults(), testing::IsEmpty());
    }));
    return first;
  }

  [[nodiscard]] std::vector<std::uint64_t> values() const {
    std::vector<std::uint64_t> all;
    must(store->read([&](const tables::Reader& stored) {
      stored.all<Entry>([&](const Entry& entry) { all.push_back(entry.value); });
    }));
    return all;
  }

  tables::Catalog catalog;
  JobTables tables{catalog};
  tables::Table<Entry> entries{catalog};
  std::unique_ptr<store::Store> store;
  std::unique_ptr<JobRunner> runner;
};

std::vector<std::uint64_t> one_to(std::uint64_t last) {
  std::vector<std::uint64_t> all;
  while (all.size() < last) all.push_back(all.size() + 1);
  return all;
}

base::Result<Finished> follow(Submission& submission) {
  return submission.follow([](std::uint64_t /*rows_done*/, bool /*paused*/) { return true; });
}

constexpr std::uint64_t many_rows = 40 * Slice::max_rows + 7;

/// Leaves a committed job of `many_rows` rows of which none is applied.
void leave_a_ready_job(const base::TempFolder& folder) {
  Node node(folder);
  node.start();
  const auto submission = node.stage(many_rows);
  node.runner->stop();
  must(submission->commit());
  EXPECT_THAT(follow(*submission).error().message, HasSubstr("goes on by itself"));
}

TEST(Jobs, ApplyEachRowOnceAndInOrder) {
  const base::TempFolder folder;
  Node node(folder);
  node.start();
  const auto submission = node.stage(many_rows);
  must(submission->commit());
  const Finished finished = must(follow(*submission));
  EXPECT_EQ(finished.job.status, JobStatus::done);
  EXPECT_EQ(node.job().chunks, 41U);
  EXPECT_EQ(node.values(), one_to(many_rows));
  ASSERT_EQ(finished.made.size(), many_rows);
  EXPECT_EQ(finished.made.back(), (Made{many_rows, many_rows}));
}

TEST(Jobs, ARefusedRowChangesNothingAndItsNeighboursGoIn) {
  const base::TempFolder folder;
  Node node(folder);
  node.start();
  const auto submission = node.stage(0);
  for (const char* row : {"7", "!", "8", "!", "9"}) must(submission->add(row));
  EXPECT_FALSE(submission->add(std::string(Slice::max_staged_bytes + 1, '1')));
  must(submission->commit());
  const Finished finished = must(follow(*submission));
  EXPECT_THAT(node.values(), testing::ElementsAre(7, 8, 9));
  EXPECT_EQ(finished.made, (std::vector<Made>{{1, 7}, {}, {2, 8}, {}, {3, 9}}));
  ASSERT_EQ(finished.job.refusals.size(), 2U);
  EXPECT_EQ(finished.job.refusals[1].line, 4U);
  EXPECT_EQ(finished.job.rows_refused, 2U);
}

TEST(Jobs, AnAbandonedSubmissionIsDiscardedButACommittedOneGoesOn) {
  const base::TempFolder folder;
  Node node(folder);
  node.start();
  node.stage(100 * Slice::max_rows).reset();
  must(node.stage(many_rows)->commit());
  node.turn().reset();
  EXPECT_EQ(node.job().status, JobStatus::discarded);
  EXPECT_EQ(node.values(), one_to(many_rows));
}

TEST(Jobs, TakeTurns) {
  const base::TempFolder folder;
  Node node(folder);
  node.start();
  auto first = node.turn();
  EXPECT_FALSE(Submission::take_turn(*node.runner, [] { return false; }));
  const auto second = Submission::take_turn(*node.runner, [&] {
    first.reset();
    return true;
  });
  EXPECT_TRUE(second);
  EXPECT_EQ(first, nullptr);
}

TEST(Jobs, AFullDiskPausesAJob) {
  const base::TempFolder folder;
  leave_a_ready_job(folder);
  {
    Node full(folder, std::numeric_limits<std::uint64_t>::max());
    std::atomic<int> prepared = 0;
    full.start([&](int) { ++prepared; });
    // More slices than one attempt can prepare, so it has tried again.
    while (prepared < 20) std::this_thread::sleep_for(10ms);
    EXPECT_FALSE(Submission::take_turn(*full.runner, [] { return false; }));
    full.runner->stop();
    EXPECT_EQ(full.job().status, JobStatus::running);
    EXPECT_EQ(full.job().rows_done, 0U);
  }
  Node node(folder);
  node.start();
  node.turn().reset();
  EXPECT_EQ(node.values(), one_to(many_rows));
}

TEST(Jobs, AChunkThatCannotBeUnsealedFailsItsJobAndBlocksNoOther) {
  const base::TempFolder folder;
  leave_a_ready_job(folder);
  Node node(folder);
  node.start([](int) {}, "another");
  node.turn().reset();
  EXPECT_EQ(node.job().status, JobStatus::failed);
  EXPECT_EQ(node.job().failure, "the wrong key");
  EXPECT_TRUE(node.job().is_over());
}

void die_while_staging(const base::TempFolder& folder) {
  Node node(folder);
  node.start();
  const auto submission = node.stage(many_rows);
  static_cast<void>(std::raise(SIGKILL));
}

void die_while_applying(const base::TempFolder& folder) {
  Node node(folder);
  node.start([](int slices) {
    if (slices == 11) static_cast<void>(std::raise(SIGKILL));
  });
  node.turn().reset();
}

TEST(JobsDeathTest, AJobKilledWhileItIsStagedIsDiscarded) {
  const base::TempFolder folder;
  EXPECT_EXIT(die_while_staging(folder), testing::KilledBySignal(SIGKILL), "");
  Node node(folder);
  EXPECT_EQ(node.job().status, JobStatus::staging);
  EXPECT_GT(node.job().chunks, 0U);
  node.start();
  node.turn().reset();
  EXPECT_EQ(node.job().status, JobStatus::discarded);
  EXPECT_TRUE(node.job().is_over());
  EXPECT_THAT(node.values(), testing::IsEmpty());
}

TEST(JobsDeathTest, AJobKilledAgainAndAgainAppliesEachRowOnce) {
  const base::TempFolder folder;
  leave_a_ready_job(folder);
  for (int kill = 0; kill < 3; ++kill) {
    EXPECT_EXIT(die_while_applying(folder), testing::KilledBySignal(SIGKILL), "");
  }
  Node node(folder);
  EXPECT_GT(node.job().rows_done, 0U);
  EXPECT_LT(node.job().rows_done, many_rows);
  node.start();
  node.turn().reset();
  EXPECT_EQ(node.job().status, JobStatus::done);
  EXPECT_EQ(node.values(), one_to(many_rows));
}

}  // namespace
}  // namespace workflow
