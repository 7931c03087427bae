#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "store/lmdb.hpp"
#include "tables/row.hpp"

namespace store {

/// Changes to one table, sorted by key, with the last change to each. An empty value is an erase.
class Run {
 public:
  /// Each record is a key and a value with their lengths, as in the journal. Oldest first.
  explicit Run(std::span<const std::string_view> records);
  /// Of several runs, oldest first.
  explicit Run(std::span<const std::shared_ptr<const Run>> runs);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  [[nodiscard]] lmdb::Pair at(std::size_t place) const;
  /// The place of the first key that is not below `key`.
  [[nodiscard]] std::size_t lower_bound(std::string_view key) const;

 private:
  friend class Merge;

  struct Entry {
    /// The key's first eight bytes. Most keys are no longer, so sorting rarely reads a record.
    std::uint64_t prefix = 0;
    std::size_t start = 0;
  };

  [[nodiscard]] std::string_view record(std::size_t place) const;
  void add(std::uint64_t prefix, std::string_view record);

  tables::Buffer bytes_;
  std::vector<Entry> entries_;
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
  friend class Run;

  struct Head {
    std::uint64_t rank = 0;  ///< The lowest comes next.
    const Run* run = nullptr;
    std::size_t place = 0;
  };

  /// There must be a head.
  Head take();
  void move_head(std::size_t index, std::size_t place);

  bool ascending_;
  std::vector<Head> heads_;  ///< Of the runs that have more, oldest first.
};

/// How many of the newest runs to merge now, or zero. Eight of about one size make one, so a table
/// has few runs and a change is copied few times.
[[nodiscard]] std::size_t runs_to_merge(std::span<const std::shared_ptr<const Run>> runs);

}  // namespace store
