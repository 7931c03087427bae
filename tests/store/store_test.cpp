#include "store/store.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <thread>

#include "base/file.hpp"
#include "store/journal.hpp"
#include "store/offline.hpp"
#include "store/record_file.hpp"
#include "tests/base/seeded.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/store/sample_tables.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using tables::Order;
using tables::Step;
using testing::HasSubstr;

struct Open {
  tables::Catalog catalog;
  SampleTables rows{catalog};
  std::unique_ptr<store::Store> store;
};

class Store : public testing::Test {
 protected:
  Store() { EXPECT_TRUE(store::Store::create(settings_.folder)); }

  /// Empty on success.
  std::string open() {
    open_.reset();
    open_ = std::make_unique<Open>();
    auto opened = store::Store::open(settings_, open_->catalog);
    if (!opened) return opened.error().text();
    open_->store = *std::move(opened);
    return "";
  }

  SampleTables& rows() { return open_->rows; }
  void run(store::Decide decide) { ASSERT_TRUE(open_->store->run(std::move(decide))); }

  std::string verify() {
    open_.reset();
    Open empty;
    tables::Findings findings;
    const auto head =
        store::verify(settings_.folder, {}, empty.catalog, findings, [](const auto&) {});
    return !head ? head.error().text() : findings.count() > 0 ? findings.faults()[0] : "";
  }

  void fill() {
    ASSERT_EQ(open(), "");
    for (std::uint64_t i = 1; i <= 30; ++i) {
      run([&](Step& step) {
        step.put(rows().scores, Score{i, 0x7F7F7F7F});
        step.put(rows().notes, Note{std::string_view("note" + std::to_string(i)),
                                    "text" + std::to_string(i) + "!"});
        rows().append(step, "entry" + std::to_string(i) + std::string(3000, '.'));
      });
    }
    open_.reset();
  }

  /// Changes a bit in every copy of `bytes`, since LMDB keeps old pages too.
  static void damage(const fs::path& file, std::string_view bytes) {
    std::string content = base::read_file(file, 1 << 26).value();
    ASSERT_THAT(content, HasSubstr(std::string(bytes)));
    for (auto at = content.find(bytes); at != std::string::npos; at = content.find(bytes))
      content[at] ^= 1;
    std::ofstream(file, std::ios::binary) << content;
  }

  fs::path state() const { return settings_.folder / "state/state.mdb"; }
  fs::path journal(int first) const {
    return settings_.folder / fmt::format("journal/{:016}.batches", first);
  }

  base::TempFolder temp_;
  store::Settings settings_{.folder = temp_ / "data"};
  std::unique_ptr<Open> open_;
};

using Notes = std::vector<std::pair<std::string, std::string>>;

Notes notes_in(store::Store& store, const std::optional<base::InlineString<20>>& from,
               Order order) {
  Notes notes;
  EXPECT_TRUE(store.read([&](const tables::Reader& stored) {
    stored.each<Note>(from, order, [&](const Note& note) {
      notes.emplace_back(note.id.view(), note.text);
      return true;
    });
  }));
  return notes;
}

TEST_F(Store, AgreesWithAMapThroughCheckpointsNewFilesAndRestarts) {
  settings_.journal_file_bytes = 20'000;
  settings_.checkpoint_bytes = 30'000;
  settings_.cached_rows = 5;
  ASSERT_EQ(open(), "");
  auto random = seeded(7);
  std::map<std::string, std::string> model;
  // Some fit in the prefix that runs sort by, and some do not. The shorter also sort first as text.
  const auto some_name = [&] {
    const std::string_view stem = random() % 2 == 0 ? "a" : "long-prefix-";
    return fmt::format("{}{:02}", stem, random() % 30);
  };
  for (std::uint64_t round = 1; round <= 500; ++round) {
    const std::string name = some_name();
    const std::string text = random() % 4 == 0 ? "" : std::string(1 + random() % 400, 'n');
    run([&](Step& step) {
      EXPECT_EQ(rows().note(step, name), model.contains(name) ? model[name] : "");
      text.empty() ? step.erase(rows().notes, std::string_view(name))
                   : step.put(rows().notes, Note{std::string_view(name), text});
      EXPECT_EQ(rows().append(step, name), round);
      rows().count(step);
    });
    text.empty() ? void(model.erase(name)) : void(model[name] = text);

    const std::string from = some_name();
    ASSERT_EQ(notes_in(*open_->store, std::string_view(from), Order::ascending),
              Notes(model.lower_bound(from), model.end()));
    ASSERT_EQ(notes_in(*open_->store, std::string_view(from), Order::descending),
              Notes(std::reverse_iterator(model.upper_bound(from)), model.rend()));
    if (round % 170 == 0) {
      ASSERT_EQ(open(), "");
    }
  }
  EXPECT_EQ(verify(), "");
  fs::remove_all(state().parent_path());
  ASSERT_EQ(open(), "");
  EXPECT_EQ(notes_in(*open_->store, std::nullopt, Order::descending),
            Notes(model.rbegin(), model.rend()));
  run([&](Step&) { EXPECT_EQ(rows().total(), 500); });
}

TEST_F(Store, ReadersSeeOneMomentWhileCheckpointsRun) {
  settings_.checkpoint_bytes = 1 << 20;
  ASSERT_EQ(open(), "");
  std::atomic<bool> done = false;
  const std::jthread writing([&] {
    for (std::uint64_t round = 1; round <= 200; ++round) {
      run([&](Step& step) {
        for (std::uint64_t id = 0; id < 50; ++id) step.put(rows().scores, Score{id, round});
        rows().append(step, std::string(100'000, 'x'));
      });
    }
    done = true;
  });
  while (!done) {
    EXPECT_TRUE(open_->store->read([](const tables::Reader& stored) {
      std::uint64_t last = 0;
      stored.each<Entry>(std::nullopt, Order::descending, [&](const Entry& entry) {
        last = entry.id.number;
        return false;
      });
      stored.all<Score>([&](const Score& score) { EXPECT_EQ(score.points, last); });
    }));
    std::this_thread::sleep_for(1ms);
  }
}

TEST_F(Store, AStateThatIsBehindCatchesUp) {
  fill();
  fs::copy_file(state(), temp_ / "old");
  ASSERT_EQ(open(), "");
  run([&](Step& step) {
    step.erase(rows().scores, 1);
    step.put(rows().notes, Note{"note2", "changed"});
    rows().append(step, "late");
  });
  open_.reset();
  fs::rename(temp_ / "old", state());
  EXPECT_EQ(verify(), "");
  ASSERT_EQ(open(), "");
  run([&](Step& step) {
    EXPECT_EQ(rows().scores.find(1), nullptr);
    EXPECT_EQ(rows().note(step, "note2"), "changed");
    EXPECT_EQ(step.at(rows().entries, {31}).text, "late");
  });
}

TEST_F(Store, ASecondServerIsRefused) {
  ASSERT_EQ(open(), "");
  const auto first = std::move(open_);
  EXPECT_THAT(open(), HasSubstr("another holdfast process is using this folder"));
}

TEST_F(Store, DamageInTheJournalIsNamed) {
  fill();
  damage(journal(1), "entry7.");
  EXPECT_THAT(verify(),
              HasSubstr("0000000000000001.batches: damaged: batch 8: its checksum is wrong"));
  fs::remove_all(state().parent_path());
  EXPECT_THAT(open(), HasSubstr("batch 8"));
}

TEST_F(Store, ABatchThatWasAlteredWithItsChecksumIsNamed) {
  fill();
  fs::rename(journal(1), temp_ / "whole");
  store::RecordWriter::create(journal(1));
  store::RecordReader whole(temp_ / "whole");
  for (store::RecordWriter altered(journal(1)); const auto record = whole.next();) {
    std::string bytes(*record);
    if (const auto at = bytes.find("entry7."); at != std::string::npos) bytes[at] = 'E';
    altered.append(bytes);
  }
  EXPECT_THAT(verify(), HasSubstr("batch 8: its SHA-256 is wrong"));
}

TEST_F(Store, ALongReplayNamesTheBatchThatItCannotRead) {
  constexpr std::uint64_t notes = 700;  // Three of the replay's stretches.
  for (const std::uint64_t unknown : {5U, 400U, 699U, 0U}) {
    open_.reset();
    fs::remove_all(settings_.folder);
    ASSERT_TRUE(store::Store::create(settings_.folder));
    const fs::path folder = journal(1).parent_path();
    store::BatchHeader next = store::read_journal(folder, 1, [](const auto&) {});
    for (store::Journal written(folder, 1U << 30U); next.sequence <= notes;) {
      tables::Buffer change;
      const Note note{std::string_view(next.sequence == 400 ? "kept" : "other"),
                      std::string(30'000, 'n')};
      tables::encode_change(change, note.id, &note);
      std::string bytes(change.view());
      if (next.sequence == unknown) bytes[0] = '\xFE';
      const store::Batch batch(next, std::array{std::string_view(bytes)});
      written.append(batch);
      next = batch.next();
    }
    EXPECT_EQ(open(), unknown == 0 ? ""
                                   : fmt::format("{}: damaged: batch {}: it has a table that only "
                                                 "a later release knows",
                                                 folder.string(), unknown));
  }
  run([&](Step& step) { EXPECT_EQ(rows().note(step, "kept").size(), 30'000U); });
  EXPECT_EQ(verify(), "");
}

TEST_F(Store, DamageToTheLastCommitIsNotTakenForATornWrite) {
  fill();
  fs::remove_all(state().parent_path());
  damage(journal(1), "entry30.");
  EXPECT_THAT(open(), HasSubstr("batch 31: its checksum is wrong"));
}

TEST_F(Store, TheStateShowsUpALastCommitThatOnlyLooksTorn) {
  fill();
  const auto last_sector = static_cast<std::streamoff>(file_size(journal(1)) / 512 - 1) * 512;
  std::fstream file(journal(1), std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(last_sector) << std::string(512, '\0') << std::flush;
  resize_file(journal(1), 1 << 20);
  EXPECT_THAT(open(), HasSubstr("batch 31 is missing"));
}

TEST_F(Store, ACrashBeforeANewFilesFirstBatchLosesNothing) {
  settings_.journal_file_bytes = 1;
  fill();
  store::RecordWriter::create(journal(32));
  ASSERT_EQ(open(), "");
  run([&](Step& step) { EXPECT_EQ(rows().append(step, "next"), 31); });
  EXPECT_EQ(verify(), "");
}

TEST_F(Store, AMissingJournalFileIsNamed) {
  settings_.journal_file_bytes = 1;
  fill();
  fs::rename(journal(5), temp_ / "aside");
  EXPECT_THAT(verify(), HasSubstr("batches 5 to 5 are missing"));
  fs::rename(temp_ / "aside", journal(5));
  fs::remove(journal(31));
  EXPECT_THAT(open(), HasSubstr("batch 31 is missing"));
}

TEST_F(Store, ADamagedResidentRowStopsTheStart) {
  fill();
  damage(state(), "\xFF\xFE\xFD\xFB");
  EXPECT_THAT(open(), HasSubstr("state.mdb: damaged: table scores, key 0101"));
}

TEST_F(Store, ADamagedCachedRowOrKeyFailsTheStoreInsteadOfBeingServed) {
  fill();
  fs::copy_file(state(), temp_ / "whole");
  for (const char* bytes : {"text17!", "17\x01"}) {
    fs::copy_file(temp_ / "whole", state(), fs::copy_options::overwrite_existing);
    damage(state(), bytes);
    EXPECT_THAT(verify(), HasSubstr("table notes"));
    std::string failure;
    settings_.on_failure = [&](const base::Error& error) { failure = error.text(); };
    ASSERT_EQ(open(), "");
    EXPECT_FALSE(open_->store->run([&](Step& step) { rows().note(step, "note17"); }));
    open_.reset();
    EXPECT_THAT(failure, HasSubstr("table notes"));
  }
}

TEST_F(Store, AnotherStoresStateIsRefused) {
  fill();
  const fs::path foreign = state();
  settings_.folder = temp_ / "other";
  ASSERT_TRUE(store::Store::create(settings_.folder));
  fill();
  fs::copy_file(foreign, state(), fs::copy_options::overwrite_existing);
  EXPECT_THAT(open(), HasSubstr("it was written from another journal"));
}

TEST_F(Store, ARestoredCopyReusesNoId) {
  fill();
  const fs::path copy = temp_ / "copy";
  fs::create_directory(copy);
  ASSERT_TRUE(store::copy(settings_.folder, copy));
  std::uint64_t given_out_later = 0;
  ASSERT_EQ(open(), "");
  run([&](Step& step) { given_out_later = rows().append(step, "lost"); });

  settings_.folder = copy;
  ASSERT_TRUE(store::begin_epoch(copy, {.sequence = 31}, base::wall_clock()));
  ASSERT_EQ(open(), "");
  EXPECT_EQ(open_->store->statistics().epoch, 2);
  run([&](Step& step) {
    EXPECT_THAT(step.at(rows().entries, {30}).text, HasSubstr("entry30"));
    EXPECT_GT(rows().append(step, "new"), given_out_later);
    EXPECT_EQ(step.find(rows().entries, {given_out_later}), nullptr);
  });
  EXPECT_EQ(verify(), "");
}

TEST_F(Store, StoppingFinishesWhatItHasAndRefusesTheRest) {
  ASSERT_EQ(open(), "");
  std::atomic<int> durable = 0;
  for (int i = 0; i < 1000; ++i) {
    open_->store->submit(
        [&](Step& step) { rows().append(step, rows().note(step, "cold")); },
        [&](store::Fate fate) { durable += fate == store::Fate::durable ? 1 : 0; });
  }
  open_->store->stop();
  EXPECT_EQ(durable, 1000);
  EXPECT_FALSE(open_->store->run([](Step&) {}));
}

}  // namespace
}  // namespace test
