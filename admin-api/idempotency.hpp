#pragma once

#include <array>
#include <chrono>
#include <vector>

#include "hsm/keyring.hpp"

namespace store {
class Store;
}

namespace admin_api {

/// What a command answered, kept for a retry with the same Idempotency-Key.
struct StoredReply {
  static constexpr tables::Spec spec{203, "idempotency", tables::Residency::cached};

  /// The day comes first, so that expired records are the table's first.
  struct Key {
    std::uint32_t day = 0;
    hsm::Digest hash{};  ///< Keyed, of the caller and its key.

    static auto fields(auto& self) { return std::tie(self.day, self.hash); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  hsm::Fingerprint request;  ///< Of the method, path and body.
  std::uint16_t status = 0;
  hsm::Sealed body;
  hsm::PersonKey person;  ///< Whose data the body holds, if anyone's.

  static auto fields(auto& self) {
    return std::tie(self.request, self.status, self.body, self.person);
  }
};

/// A key is remembered to the end of the next day, UTC: at least 24 hours, and at most 48.
///
/// Nearly every key is new, and learning that must not read the disk, so each of the two days has a
/// Bloom filter. Past some four million keys a day, ever more new keys cost a read.
class Idempotency {
 public:
  static constexpr std::size_t erase_slice = 1000;

  explicit Idempotency(tables::Catalog& catalog) : replies_(catalog) {}

  /// Fills the filters. Call it before the first step that uses this.
  void open(const tables::Reader& stored);

  [[nodiscard]] const StoredReply* find(const hsm::Digest& hash, tables::Step& step);
  /// Sets the day in its key.
  void put(StoredReply reply, tables::Step& step);

  /// Erases up to `erase_slice` expired records at background priority, and returns how many.
  /// Call it every minute or so, and again at once after a full slice. It waits for the commit, so
  /// never call it from a thread of the store.
  [[nodiscard]] base::Result<std::size_t> erase_expired(store::Store& store);

 private:
  struct Filter {
    std::uint32_t day = 0;
    std::vector<std::uint64_t> words;
  };

  void note(const StoredReply::Key& key);
  [[nodiscard]] bool may_have(const StoredReply::Key& key) const;

  tables::Table<StoredReply> replies_;
  std::array<Filter, 2> filters_;
};

}  // namespace admin_api
