#pragma once

#include <limits>

#include "tables/reader.hpp"

namespace tables {

/// The base of a row that only says "this member belongs to that owner", such as a wallet's cards.
/// Steps put them, and lists scan them.
template <class OwnerId, class MemberId>
struct Membership {
  using Owner = OwnerId;
  using Member = MemberId;

  struct Key {
    Owner owner;
    Member member;

    static auto fields(auto& self) { return std::tie(self.owner, self.member); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Visits an owner's members while `visit` returns true, from `from` on, or from the first in that
/// order if `from` is none.
template <Row R>
void each_member(const Reader& stored, typename R::Owner owner, typename R::Member from,
                 Order order, base::FunctionRef<bool(typename R::Member)> visit) {
  if (!from && order == Order::descending) from.number = std::numeric_limits<std::uint64_t>::max();
  stored.each<R>(typename R::Key{owner, from}, order,
                 [&](const R& row) { return row.id.owner == owner && visit(row.id.member); });
}

}  // namespace tables
