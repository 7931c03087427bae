#pragma once

#include <map>

#include "store/writer.hpp"

namespace test {

/// Stored rows in a map.
class MemoryReader final : public tables::Reader {
 public:
  void apply(std::string_view changes) {
    for (tables::Source in(changes); !in.rest().empty();) {
      const tables::Change change = tables::take_change(in);
      Rows& rows = tables_[change.table];
      if (change.value.empty()) {
        rows.erase(std::string(change.key));
      } else {
        rows[std::string(change.key)] = change.value;
      }
    }
  }

  /// Behind the writer's back, as damage would.
  template <tables::Row R>
  void overwrite(const R& row) {
    tables::Buffer change;
    tables::encode_change(change, row.id, &row);
    apply(change.view());
  }

  [[nodiscard]] std::string_view get(tables::TableNumber table,
                                     std::string_view key) const override {
    ++rows_read;
    const auto found = tables_[table].find(key);
    return found == tables_[table].end() ? std::string_view() : found->second;
  }

  void scan(tables::TableNumber table, std::string_view from, tables::Order order,
            Visit visit) const override {
    const Rows& rows = tables_[table];
    const auto walk = [&](auto row, const auto& end) {
      while (row != end && visit(row->first, row->second)) ++row;
    };
    if (order == tables::Order::ascending) return walk(rows.lower_bound(from), rows.end());
    walk(std::reverse_iterator(from.empty() ? rows.end() : rows.upper_bound(from)), rows.rend());
  }

  mutable std::size_t rows_read = 0;  ///< By key.

 private:
  using Rows = std::map<std::string, std::string, std::less<>>;
  std::array<Rows, 256> tables_;
};

/// The real writer with no thread, clock or disk. It keeps as little in memory as it may, so that
/// steps miss often. `Tables` is made from a catalog.
template <class Tables>
class SteppedStore {
 public:
  SteppedStore() { restart(); }

  /// Throws memory away.
  void restart() {
    live_ = std::make_unique<Live>();
    for (tables::AnyTable* table : live_->catalog.tables()) table->open(stored);
    turn_ = 0;
  }

  Tables& tables() { return live_->tables; }
  store::Writer& writer() { return live_->writer; }

  /// One turn, committed at once. Its loads are left to the caller.
  void turn() {
    store::Decided decided = writer().turn({now, disk_full, turn_, turn_});
    turn_ = decided.turn;
    journal_bytes += decided.changes.size();
    stored.apply(decided.changes);
    store::finish(std::move(decided.works));
    store::send_on_errands(writer().take_errands());
  }

  void run_all() {
    while (writer().has_work()) {
      turn();
      for (const store::Load& load : writer().take_loads()) {
        ++loads;
        writer().loaded(load.ticket, load.miss.load(stored));
      }
    }
  }

  store::Fate run(store::Decide decide) {
    store::Fate fate = store::Fate::stopped;
    writer().submit(store::make_work(std::move(decide), [&](store::Fate known) { fate = known; }));
    run_all();
    return fate;
  }

  MemoryReader stored;
  base::Instant now = std::chrono::sys_days(std::chrono::year(2026) / 3 / 14);
  bool disk_full = false;
  std::size_t loads = 0;
  std::size_t journal_bytes = 0;

 private:
  struct Live {
    tables::Catalog catalog;
    Tables tables{catalog};
    store::Writer writer{catalog, {.seed = ++starts}};
  };

  static inline std::uint64_t starts = 0;
  std::unique_ptr<Live> live_;
  tables::Turn turn_ = 0;
};

}  // namespace test
