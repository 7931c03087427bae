#pragma once

#include "tables/step.hpp"

namespace test {

struct Score {
  static constexpr tables::Spec spec{1, "scores"};
  std::uint64_t id = 0;
  std::uint64_t points = 0;

  static auto fields(auto& self) { return std::tie(self.points); }
};

struct Note {
  static constexpr tables::Spec spec{2, "notes", tables::Residency::cached};
  base::InlineString<20> id;
  std::string text;

  static auto fields(auto& self) { return std::tie(self.text); }
};

struct EntryTag;
struct Entry {
  static constexpr tables::Spec spec{3, "entries", tables::Residency::log};
  base::Id<EntryTag> id;
  std::string text;

  static auto fields(auto& self) { return std::tie(self.text); }
};

struct Total {
  static constexpr tables::Spec spec{4, "totals", tables::Residency::resident, true};
  std::uint8_t id = 0;
  std::uint64_t sum = 0;

  static auto fields(auto& self) { return std::tie(self.sum); }
};

/// A table of each kind.
struct SampleTables {
  explicit SampleTables(tables::Catalog& catalog)
      : scores(catalog), notes(catalog), entries(catalog), totals(catalog) {}

  std::uint64_t append(tables::Step& step, std::string text) {
    const auto id = step.next_id(entries);
    step.put(entries, Entry{id, std::move(text)});
    return id.number;
  }

  void count(tables::Step& step) { step.put(totals, Total{0, total() + 1}); }

  [[nodiscard]] std::uint64_t total() const {
    const Total* row = totals.find(0);
    return row != nullptr ? row->sum : 0;
  }

  std::string note(tables::Step& step, std::string_view name) {
    const Note* row = step.find(notes, name);
    return row != nullptr ? row->text : "";
  }

  tables::Table<Score> scores;
  tables::Table<Note> notes;
  tables::Table<Entry> entries;
  tables::Table<Total> totals;
};

}  // namespace test
