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
  /// `changes` are oldest first.
  explicit Run(std::span<const tables::Change> changes);
  /// Of several runs, oldest first.
  explicit Run(std::span<const std::shared_ptr<const Run>> runs);

  [[nodiscard]] std::size_t size() const { return starts_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.size(); }
  [[nodiscard]] lmdb::Pair at(std::size_t place) const;
  /// The place of the first key that is not below `key`.
  [[nodiscard]] std::size_t lower_bound(std::string_view key) const;

 private:
  void add(lmdb::Pair change);

  tables::Buffer bytes_;
  std::vector<std::size_t> starts_;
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
    std::uint64_t prefix = 0;
    lmdb::Pair change;
    const Run* run = nullptr;
    std::size_t place = 0;
  };

  [[nodiscard]] bool load(Head& head) const;

  bool ascending_;
  std::vector<Head> heads_;  ///< Of the runs that have more, oldest first.
};

/// How many of the newest runs to merge now, or zero. Eight of about one size make one, so a table
/// has few runs and a change is copied few times.
[[nodiscard]] std::size_t runs_to_merge(std::span<const std::shared_ptr<const Run>> runs);

}  // namespace store
