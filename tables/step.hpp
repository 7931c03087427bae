#pragma once

#include <random>

#include "base/time.hpp"
#include "tables/table.hpp"

namespace tables {

/// Unpredictable enough for an approval code, and never for a secret.
using Random = std::mt19937_64;

/// One decision's changes. They are visible at once, and commit together or not at all.
///
/// Deciding code may be run more than once (see Miss), so it changes nothing but tables and its
/// own result.
class Step {
 public:
  struct Setting {
    base::Instant now;
    Turn turn = 0;
    /// New rows are numbered above this. A restore raises it, so that no id is used twice.
    std::uint64_t id_floor = 0;
  };

  /// The most that one step may journal. Longer work goes in slices.
  static constexpr std::size_t max_bytes = std::size_t{256} << 10U;

  /// Appends to `changes`. After `keep` or `undo` it serves for the next decision.
  Step(Setting setting, Random& random, Buffer& changes)
      : setting_(setting), random_(random), changes_(changes), start_(changes.size()) {}

  [[nodiscard]] base::Instant now() const { return setting_.now; }
  [[nodiscard]] std::uint64_t random() { return random_(); }

  /// Null only if there is no such row. Throws Miss if memory does not know, and then also reads
  /// ahead as `next` says.
  template <class T>
  auto find(T& table, const typename T::Key& id, const typename T::Next& next = {}) {
    const auto known = table.peek(id);
    if (!known) throw table.miss({id}, next);
    return *known;
  }

  /// For a row that another row names.
  template <class T>
  const auto& at(T& table, const typename T::Key& id, const typename T::Next& next = {}) {
    const auto* row = find(table, id, next);
    base::invariant(row != nullptr, "a row that another names is missing");
    return *row;
  }

  /// Throws one Miss for all of these rows that memory lacks. Call it first in a step with many.
  template <class T>
  void load(T& table, std::span<const typename T::Key> ids, const typename T::Next& next = {}) {
    std::vector<typename T::Key> unknown;
    for (const auto& id : ids) {
      if (!table.peek(id)) unknown.push_back(id);
    }
    if (!unknown.empty()) throw table.miss(std::move(unknown), next);
  }

  /// The id for a new row. It stays the same until a row is put with it.
  template <NumberedRow R>
  [[nodiscard]] KeyOf<R> next_id(const TypedTable<R>& table) const {
    return {std::max(table.last_number(), setting_.id_floor) + 1};
  }

  /// Whether the row came from a backup, so that what was done about it since may be forgotten.
  template <NumberedRow R>
  [[nodiscard]] bool was_restored(const R& row) const {
    return row.id.number <= setting_.id_floor;
  }

  template <Row R>
  void put(Table<R>& table, const R& row) {
    change<R>(table, row.id, &row);
  }

  template <template <class> class T, Row R>
  void erase(T<R>& table, const KeyOf<R>& id) {
    static_assert(!NumberedRow<R>, "its number could be used again");
    change<R>(table, id, nullptr);
  }

  [[nodiscard]] bool changed() const { return !changed_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return changes_.size() - start_; }

  /// Takes back all that this decision has changed so far.
  void undo();
  /// For the writer: ends this decision.
  void keep();

 private:
  template <Row R>
  void change(Table<R>& table, KeyOf<R> id, const R* row) {
    if (!std::exchange(table.changed_in_step_, true)) changed_.push_back(&table);
    if constexpr (!R::spec.coalesced) encode_change<R>(changes_, id, row);
    table.change(id, row, setting_.turn);
    table.note_key(id);
  }

  Setting setting_;
  Random& random_;
  Buffer& changes_;
  std::size_t start_;
  std::vector<AnyTable*> changed_;
};

}  // namespace tables
