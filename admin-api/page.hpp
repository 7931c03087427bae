#pragma once

#include "admin-api/router.hpp"
#include "tables/membership.hpp"
#include "wallets/rows.hpp"

// Lists run newest first, by row number, so rows that are added meanwhile move no other.
namespace admin_api {

/// What a scan keeps in its cursor besides the next row's number; fewer than `max_cursor_words`.
using Bookmarks = std::vector<std::uint64_t>;

/// Which page of which list a caller asked for.
class Paging {
 public:
  static constexpr std::size_t usual_limit = 50;
  static constexpr std::size_t max_limit = 500;

  /// Reads `limit` and `cursor`. A cursor is good only for the route, path, filters and tenant
  /// scope that it came from.
  explicit Paging(const Call& call);
  /// Also reads the filter `tenant_id`.
  [[nodiscard]] static Paging by_tenant(const Call& call);

  /// `from`, as the key at which a scan starts.
  template <class IdType>
  [[nodiscard]] std::optional<IdType> first() const {
    return from != 0 ? std::optional(IdType{from}) : std::nullopt;
  }
  [[nodiscard]] std::string cursor_for(std::uint64_t position, const Bookmarks& more) const;

  std::size_t limit = usual_limit;
  std::uint64_t from = 0;  ///< The number of the first row to look at; zero for the newest.
  Bookmarks bookmarks;
  std::string tenant;

 private:
  [[nodiscard]] std::uint64_t mac(std::string_view bytes) const;

  const hsm::Keyring* keys_;
  std::string list_;
};

/// Gathers one page. A filter may leave it short, or empty, with more to come.
class Page {
 public:
  static constexpr std::size_t max_rows_scanned = 10'000;

  explicit Page(const Paging& paging) : paging_(paging) {}

  /// Call it for each row in turn, until it returns false. `show` gives null for a row that the
  /// filters leave out.
  bool offer(std::uint64_t position, base::FunctionRef<Json()> show);
  /// {"data","next","has_more"}
  [[nodiscard]] Outcome finish(const Bookmarks& bookmarks = {});

 private:
  const Paging& paging_;
  JsonArray data_;
  std::size_t scanned_ = 0;
  std::uint64_t next_ = 0;
};

/// Lists numbered rows that name their tenant. It leaves out those that the caller does not see and
/// those of another tenant than the filter's. `show` gives null for any other to leave out.
template <tables::NumberedRow R>
class Listing {
 public:
  using Key = tables::KeyOf<R>;
  using Offer = base::FunctionRef<bool(std::uint64_t position, const R&)>;

  Listing(const View& view, const Paging& paging, std::function<Json(const R&)> show)
      : view_(view), paging_(paging), show_(std::move(show)) {}

  [[nodiscard]] Outcome all() const {
    return all_while([](const R&) { return true; });
  }

  /// The list ends at the first row that is not `recent`.
  [[nodiscard]] Outcome all_while(base::FunctionRef<bool(const R&)> recent) const {
    return of([&](Offer offer) {
      view_.stored.each<R>(paging_.first<Key>(), tables::Order::descending,
                           [&](const R& row) { return recent(row) && offer(row.id.number, row); });
    });
  }

  template <class Membership>
  [[nodiscard]] Outcome members(typename Membership::Owner owner) const {
    return of([&](Offer offer) {
      tables::each_member<Membership>(
          view_.stored, owner, {paging_.from}, tables::Order::descending,
          [&](auto member) { return offer(member.number, view_.stored.at<R>({member.number})); });
    });
  }

  /// `ids` are oldest first.
  [[nodiscard]] Outcome among(const std::vector<Key>& ids) const {
    return of([&](Offer offer) {
      for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
        if (paging_.from != 0 && id->number > paging_.from) continue;
        if (!offer(id->number, view_.stored.at<R>(*id))) return;
      }
    });
  }

  /// The row that a reference names, in the filter's tenant or else in each tenant.
  template <class Index>
  [[nodiscard]] Outcome by_reference(std::string_view reference, Key Index::* row) const {
    const base::TenantId only = view_.tenant(paging_.tenant).value_or(base::TenantId{});
    return of([&](Offer offer) {
      const auto probe = [&](base::TenantId tenant) {
        const auto found = view_.stored.find<Index>({tenant, reference});
        return !found || offer(tenant.number, view_.stored.at<R>((*found).*row));
      };
      if (only) return static_cast<void>(probe(only));
      view_.stored.each<wallets::Tenant>(paging_.first<base::TenantId>(), tables::Order::descending,
                                         [&](const auto& tenant) { return probe(tenant.id); });
    });
  }

  /// For any other way through the rows. `scan` starts at `Paging::from`, and offers rows while
  /// that returns true. `bookmarks` is read after it.
  [[nodiscard]] Outcome of(base::FunctionRef<void(Offer)> scan,
                           const Bookmarks& bookmarks = {}) const {
    const auto tenant = view_.tenant(paging_.tenant);
    if (!tenant) return base::fail(tenant);
    Page page(paging_);
    scan([&](std::uint64_t position, const R& row) {
      return page.offer(position, [&] {
        const bool is_listed =
            (!*tenant || tenant_of(row) == *tenant) && is_visible(view_.caller, row);
        return is_listed ? show_(row) : Json();
      });
    });
    return page.finish(bookmarks);
  }

 private:
  const View& view_;
  const Paging& paging_;
  std::function<Json(const R&)> show_;
};

}  // namespace admin_api
