#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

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
    return found == shard.end() ? nullptr : &found->second;
  }

  void set(const Key& id, Entry entry) {
    if (shards_[shard_of(id)].insert_or_assign(id, std::move(entry)).second) {
      oldest_first_.push_back(id);
      ++added_in_turn_;
    }
  }

  void forget(const Key& id) { shards_[shard_of(id)].erase(id); }

  void trim(const Horizon& horizon) {
    for (std::size_t tries = 64 + 2 * std::exchange(added_in_turn_, 0);
         tries > 0 && oldest_first_.size() > horizon.rows_to_keep; --tries) {
      const Key id = oldest_first_.front();
      oldest_first_.pop_front();
      const Entry* entry = find(id);
      // Keeping what changed while a load was under way also stops that load bringing back the
      // row's older value.
      const bool needed = entry != nullptr && (entry->changed > horizon.rows_stored ||
                                               entry->cached >= horizon.waiting_since);
      needed ? oldest_first_.push_back(id) : forget(id);
    }
  }

 private:
  using Shard = std::unordered_map<Key, Entry, KeyHash>;

  // Sharded so that a rehash is short.
  static std::size_t shard_of(const Key& id) { return KeyHash()(id) >> 58U; }

  std::array<Shard, 64> shards_;
  std::deque<Key> oldest_first_;
  std::size_t added_in_turn_ = 0;
};

}  // namespace tables
