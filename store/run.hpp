#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "store/lmdb.hpp"
#include "tables/row.hpp"

namespace store {

struct Place;

/// Changes to one table, sorted by key, with the last change to each. An empty value is an erase.
class Run {
 public:
  /// Each record is a key and a value with their lengths, as in the journal. Oldest first.
  explicit Run(std::span<const std::string_view> records);
  /// Of several runs, oldest first.
  explicit Run(std::span<const std::shared_ptr<const Run>> runs);

  [[nodiscard]] std::size_t size() const { return entries_.size() - 2; }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  [[nodiscard]] lmdb::Pair at(std::size_t place) const;
  /// The place of the first key that is not below `key`.
  [[nodiscard]] std::size_t lower_bound(std::string_view key) const;

 private:
  friend class Merge;

  struct Entry {
    /// Sorts as the key does. Most keys fit in it whole, so sorting rarely reads a record.
    std::uint64_t prefix = 0;
    std::size_t start = 0;
  };

  void fill(std::vector<Place>& places);
  [[nodiscard]] std::string_view record(const Entry* entry) const {
    return {bytes_.view().data() + entry->start, entry[1].start - entry->start};
  }

  tables::Buffer bytes_;
  std::vector<Entry> entries_;  ///< Between two sentinels, which no key's prefix equals.
};

/// Oldest first.
using Runs = std::vector<std::shared_ptr<const Run>>;

/// Walks several runs as one. The runs must outlive it.
class Merge {
 public:
  /// Starts at `from` or the next key in that order; with an empty `from`, at the first.
  Merge(std::span<const std::shared_ptr<const Run>> runs, std::string_view from,
        tables::Order order);

  /// The next key, with its newest value.
  [[nodiscard]] std::optional<lmdb::Pair> next();

 private:
  struct Head {
    std::uint64_t rank = 0;  ///< The lowest comes next.
    const Run::Entry* entry = nullptr;
    const Run* run = nullptr;
  };

  /// With no run once all have ended.
  Head take();
  Head take_long_key(std::uint64_t rank);
  void advance(Head& head, bool taken) const;

  bool ascending_;
  std::vector<Head> heads_;  ///< Oldest first.
};

/// How many of the newest runs to merge now, or zero. Many of about one size make one, so a table
/// has few runs and a change is copied few times.
[[nodiscard]] std::size_t runs_to_merge(std::span<const std::shared_ptr<const Run>> runs);

}  // namespace store
