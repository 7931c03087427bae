#pragma once

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "tables/huge_pages.hpp"
#include "tables/row.hpp"

namespace tables {

/// Rows in pages of consecutive ids: one cache miss to find one, and no rehash ever. Rows stay
/// where they are.
template <NumberedRow R>
class NumberedRows {
 public:
  using Key = KeyOf<R>;

  /// Where the row is or would be; null if its page is not there.
  [[nodiscard]] const R* place_of(Key id) const {
    const auto page = pages_.find(page_of(id.number));
    return page == pages_.end() ? nullptr : &page->second[id.number - page->first];
  }

  [[nodiscard]] const R* find(Key id) const {
    const R* row = place_of(id);
    return row != nullptr && row->id ? row : nullptr;
  }

  void prefetch(Key id) const { prefetch_whole(place_of(id)); }

  void put(const R& row) {
    const std::uint64_t first = page_of(row.id.number);
    Page& page = pages_[first];
    if (page.empty()) fill(page, page_rows(first));
    page[row.id.number - first] = row;
  }

  void erase(Key id) {
    const auto page = pages_.find(page_of(id.number));
    if (page != pages_.end()) page->second[id.number - page->first] = R{};
  }

  /// Drops one page that lies wholly below `id`, if there is one.
  void drop_page_below(Key id) {
    for (auto& [first, page] : pages_) {
      if (first + page.size() > id.number) continue;
      for (R& row : page) row.id = {};
      spare_ = std::move(page);
      pages_.erase(std::uint64_t{first});
      return;
    }
  }

 private:
  using Page = std::vector<R, HugePageAllocator<R>>;

  // Pages double in size up to a few huge pages, so that a table of ten rows stays small.
  static constexpr std::uint64_t fewest_rows = 64;
  static constexpr std::uint64_t most_rows = std::bit_floor(4 * huge_page_bytes / sizeof(R));

  static std::uint64_t page_rows(std::uint64_t number) {
    return std::clamp(std::bit_floor(number), fewest_rows, most_rows);
  }
  static std::uint64_t page_of(std::uint64_t number) { return number & ~(page_rows(number) - 1); }

  [[gnu::noinline]] void fill(Page& page, std::uint64_t rows) {
    if (spare_.size() == rows) return page.swap(spare_);
    if (rows == most_rows) {
      page.swap(next_);
      next_.reserve(rows);
      prefault_.start(next_.data(), rows * sizeof(R));
    }
    page.resize(rows);
  }

  boost::unordered_flat_map<std::uint64_t, Page> pages_;
  Page spare_;  // Reusing a dropped page saves the kernel from zeroing a new one.
  Page next_;   // Only reserved, for when there is no spare.
  Prefault prefault_;
};

}  // namespace tables
