#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include "tables/encoding.hpp"

namespace tables {

/// Names a table on disk, for good. Each folder has a range: store 1-9, workflow 10-19, hsm 20-29,
/// ledger 30-39, risk 40-49, wallets 50-69, issuing 80-109, treasury 120-159, clearing
/// 160-199, admin-api 200-209, chain 220-244, onboarding 110-119 and 245-249, acquiring 70-79 and
/// 210-219.
using TableNumber = std::uint8_t;

enum class Residency {
  resident,  ///< Every row is in memory.
  cached,    ///< Memory has the rows that changed or were asked for lately.
  log,       ///< Cached, and rows are only ever appended.
};

struct Spec {
  TableNumber number = 0;
  std::string_view name;
  Residency residency = Residency::resident;
  /// For a few resident rows that nearly every step changes: of steps that commit together, only
  /// the last value is journaled.
  bool coalesced = false;
};

/// A record with a `spec`, and a key named `id` that `fields` leaves out.
template <class R>
concept Row = Record<R> && requires(R row) {
  { R::spec } -> std::convertible_to<Spec>;
  row.id;
};

template <Row R>
using KeyOf = decltype(R::id);

/// A row whose key is a base::Id. It is never erased, so that its number is never used again.
template <class R>
concept NumberedRow = Row<R> && shape::id<KeyOf<R>>;

/// The key of a row that is about another, and so takes no number of its own.
template <class IdType>
struct About {
  IdType subject;

  static auto fields(auto& self) { return std::tie(self.subject); }
  friend bool operator==(const About&, const About&) = default;
};

/// Throws Damaged.
template <Row R>
[[nodiscard]] R decode_row(std::string_view key, std::string_view value) {
  R row = from_bytes<R>(value);
  Source in(key);
  decode_key(in, row.id);
  return row;
}

/// One entry of the journal. It points into the bytes that it was read from.
struct Change {
  TableNumber table = 0;
  std::string_view key;
  std::string_view value;  ///< Empty for an erase; a row's bytes never are.
};

/// Pass no row for an erase.
template <Row R>
[[gnu::flatten]] void encode_change(Buffer& out, const KeyOf<R>& key, const R* row) {
  out.put_byte(R::spec.number);
  const std::size_t key_part = out.open_part();
  encode_key(out, key);
  out.close_part(key_part);
  const std::size_t value_part = out.open_part();
  if (row != nullptr) encode(out, *row);
  out.close_part(value_part);
}

/// Throws Damaged.
inline Change take_change(Source& in) {
  Change change;
  change.table = in.take_byte();
  change.key = in.take_part();
  change.value = in.take_part();
  return change;
}

}  // namespace tables
