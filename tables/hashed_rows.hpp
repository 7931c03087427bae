#pragma once

#include <array>
#include <functional>
#include <vector>

#include "tables/huge_pages.hpp"
#include "tables/row.hpp"

namespace tables {

[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t part) {
  hash = (hash ^ part) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32U) * 0xD6E8FEB86659FD93;
  return hash ^ hash >> 32U;
}

/// For memory only: the value may differ between releases.
struct KeyHash {
  template <class T>
  std::uint64_t operator()(const T& key) const {
    if constexpr (shape::Number<T>) {
      return mix(1, shape::to_number(key));
    } else if constexpr (Record<T>) {
      std::uint64_t hash = 0;
      shape::each_field(key, [&](const auto& part) { hash = mix(hash, (*this)(part)); });
      return hash;
    } else {
      return std::hash<std::string_view>()(shape::to_bytes(key));
    }
  }
};

/// Rows by any key, with linear probing. A library's map would do but for two things: a lookup here
/// can be prefetched, and growth moves one shard at a time, so it never stalls the writer for long.
/// A put or an erase may move other rows.
template <Row R>
class HashedRows {
 public:
  using Key = KeyOf<R>;

  [[nodiscard]] const R* find(const Key& id) const {
    const std::uint64_t hash = KeyHash()(id);
    const Shard& shard = shard_of(hash);
    if (shard.slots.empty()) return nullptr;
    const Slot& slot = shard.slots[shard.probe(hash, id)];
    return slot.used ? &slot.row : nullptr;
  }

  void prefetch(const Key& id) const {
    const std::uint64_t hash = KeyHash()(id);
    const Shard& shard = shard_of(hash);
    if (shard.slots.empty()) return;
    prefetch_whole(&shard.slots[shard.wrap(hash)]);
    prefetch_whole(&shard.slots[shard.wrap(hash + 1)]);
  }

  void put(const R& row) {
    const std::uint64_t hash = KeyHash()(row.id);
    Shard& shard = shard_of(hash);
    if (shard.used * 4 >= shard.slots.size() * 3) shard.grow();
    Slot& slot = shard.slots[shard.probe(hash, row.id)];
    shard.used += slot.used ? 0 : 1;
    slot = {row, true};
  }

  void erase(const Key& id) {
    if (find(id) == nullptr) return;
    const std::uint64_t hash = KeyHash()(id);
    Shard& shard = shard_of(hash);
    std::size_t hole = shard.probe(hash, id);
    for (std::size_t at = shard.wrap(hole + 1); shard.slots[at].used; at = shard.wrap(at + 1)) {
      // A row moves back into the hole unless that would put it before its own home.
      const std::size_t from_home = shard.wrap(at - KeyHash()(shard.slots[at].row.id));
      if (from_home < shard.wrap(at - hole)) continue;
      shard.slots[hole] = std::move(shard.slots[at]);
      hole = at;
    }
    shard.slots[hole] = {};
    --shard.used;
  }

 private:
  struct Slot {
    R row{};
    bool used = false;
  };

  struct Shard {
    std::vector<Slot, HugePageAllocator<Slot>> slots;
    std::size_t used = 0;

    [[nodiscard]] std::size_t wrap(std::uint64_t place) const { return place & (slots.size() - 1); }

    /// The row's slot, or the free one where it would go.
    [[nodiscard]] std::size_t probe(std::uint64_t hash, const Key& id) const {
      std::size_t at = wrap(hash);
      while (slots[at].used && !(slots[at].row.id == id)) at = wrap(at + 1);
      return at;
    }

    void grow() {
      auto old = std::exchange(slots, decltype(slots)(std::max<std::size_t>(slots.size() * 2, 4)));
      for (Slot& slot : old) {
        if (slot.used) slots[probe(KeyHash()(slot.row.id), slot.row.id)] = std::move(slot);
      }
    }
  };

  static constexpr unsigned shard_bits = 5;

  Shard& shard_of(std::uint64_t hash) { return shards_[hash >> (64 - shard_bits)]; }
  [[nodiscard]] const Shard& shard_of(std::uint64_t hash) const {
    return shards_[hash >> (64 - shard_bits)];
  }

  std::array<Shard, 1U << shard_bits> shards_;
};

}  // namespace tables
