#pragma once

#include "admin-api/page.hpp"
#include "admin-api/search/phrase.hpp"

namespace admin_api {

[[nodiscard]] inline std::optional<Phrase> read_phrase(const Field& field) {
  return field ? std::optional(Phrase(field.text(Phrase::max_bytes))) : std::nullopt;
}

/// A page of the rows that may have these terms: the listing must check each. Those that the index
/// lacks so far are offered one by one.
template <tables::NumberedRow R>
[[nodiscard]] Outcome list_found(const View& view, const Paging& paging, const Listing<R>& listing,
                                 const store::TermIndex& index,
                                 const store::TermIndex::Wanted& wanted) {
  using Key = tables::KeyOf<R>;
  const auto indexed = index.snapshot();
  const std::uint64_t most = paging.from != 0 ? paging.from : UINT64_MAX;
  return listing.of([&](typename Listing<R>::Offer offer) {
    bool has_room = true;
    view.stored.each<R>(paging.first<Key>(), tables::Order::descending, [&](const R& row) {
      if (row.id.number <= indexed.last_row()) return false;
      return has_room = offer(row.id.number, row);
    });
    if (!has_room) return;
    indexed.each(wanted, most, [&](std::uint64_t number) {
      // The index may be newer than the snapshot.
      const auto row = view.stored.find<R>(Key{number});
      return !row || offer(number, *row);
    });
  });
}

}  // namespace admin_api
