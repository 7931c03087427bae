#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <memory>
#include <optional>

#include "tables/catalog.hpp"
#include "tables/hashed_rows.hpp"

namespace tables {

/// What memory knows of a table that lives on disk, including that a row is absent.
template <Row R>
class RowCache {
 public:
  using Key = KeyOf<R>;

  struct Entry {
    std::optional<R> row;
    Turn cached = 0;
    Turn changed = 0;  ///< Zero if it is as the disk has it.
  };

  /// Null means "not known", never "absent".
  [[nodiscard]] const Entry* find(const Key& id) const {
    const Shard& shard = shards_[shard_of(id)];
    const auto found = shard.find(id);
    return found == shard.end() ? nullptr : found->second.get();
  }

  void set(const Key& id, Entry entry) {
    std::unique_ptr<Entry>& kept = shards_[shard_of(id)][id];
    if (kept != nullptr) {
      *kept = std::move(entry);
      return;
    }
    kept = std::make_unique<Entry>(std::move(entry));
    oldest_first_.push_back(id);
    ++added_in_turn_;
  }

  void forget(const Key& id) { shards_[shard_of(id)].erase(id); }

  void trim(const Horizon& horizon) {
    // If several of the oldest in a row are still needed, so are those behind them.
    constexpr std::size_t most_passed_over = 8;
    std::size_t passed_over = 0;
    for (std::size_t tries = 64 + 2 * std::exchange(added_in_turn_, 0);
         tries > 0 && passed_over < most_passed_over && oldest_first_.size() > horizon.rows_to_keep;
         --tries) {
      const Key id = oldest_first_.front();
      oldest_first_.pop_front();
      const Entry* entry = find(id);
      // Keeping what changed while a load was under way also stops that load bringing back the
      // row's older value.
      const bool needed = entry != nullptr && (entry->changed > horizon.rows_stored ||
                                               entry->cached >= horizon.waiting_since);
      passed_over = needed ? passed_over + 1 : 0;
      needed ? oldest_first_.push_back(id) : forget(id);
    }
  }

 private:
  // An entry never moves, since a step may hold a pointer to its row.
  using Shard = boost::unordered_flat_map<Key, std::unique_ptr<Entry>, KeyHash>;

  // Sharded so that a rehash is short. A shard itself uses the hash's highest and lowest bits.
  static std::size_t shard_of(const Key& id) { return KeyHash()(id) >> 16U & 63U; }

  std::array<Shard, 64> shards_;
  std::deque<Key> oldest_first_;
  std::size_t added_in_turn_ = 0;
};

}  // namespace tables
