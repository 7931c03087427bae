#include "store/run.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace store {
namespace {

constexpr std::size_t prefix_bytes = 7;
constexpr std::uint64_t below_all = 0;
constexpr std::uint64_t above_all = ~below_all;

/// The key's first bytes, and then its length, up to one more than those.
std::uint64_t prefix_of(std::string_view key) {
  std::uint64_t prefix = std::min(key.size(), prefix_bytes + 1);
  for (std::size_t i = 0; i < std::min(key.size(), prefix_bytes); ++i) {
    prefix |= std::uint64_t{static_cast<unsigned char>(key[i])} << (56 - 8 * i);
  }
  return prefix;
}

bool is_whole_key(std::uint64_t prefix) { return (prefix & 0xFFU) <= prefix_bytes; }

std::string_view key_in(std::string_view record) { return tables::Source(record).take_part(); }

lmdb::Pair pair_in(std::string_view record) {
  tables::Source in(record);
  return {in.take_part(), in.take_part()};
}

}  // namespace

struct Place {
  std::uint64_t prefix = 0;
  std::string_view record;
};

namespace {

/// A stable radix sort that skips the bytes in which all agree: ids differ in about three.
void sort_by_prefix(std::vector<Place>& places) {
  if (std::ranges::is_sorted(places, {}, &Place::prefix)) return;
  std::uint64_t differing = 0;
  for (const Place& place : places) differing |= place.prefix ^ places.front().prefix;
  std::vector<Place> spare(places.size());
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift & 0xFFU) == 0) continue;
    std::array<std::size_t, 256> next{};
    for (const Place& place : places) ++next[place.prefix >> shift & 0xFFU];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const Place& place : places) spare[next[place.prefix >> shift & 0xFFU]++] = place;
    places.swap(spare);
  }
}

/// By key, with only the newest of each.
void sort_and_thin(std::vector<Place>& places) {
  sort_by_prefix(places);
  const auto key_at = [](const Place& place) { return key_in(place.record); };
  std::size_t kept = 0;
  for (auto first = places.begin(), end = first; first != places.end(); first = end) {
    while (end != places.end() && end->prefix == first->prefix) ++end;
    if (is_whole_key(first->prefix)) first = end - 1;
    if (end - first > 1) std::ranges::stable_sort(first, end, {}, key_at);
    for (; first != end; ++first) {
      if (first + 1 == end || key_at(first[0]) != key_at(first[1])) places[kept++] = *first;
    }
  }
  places.resize(kept);
}

}  // namespace

Run::Run(std::span<const std::string_view> records) {
  std::vector<Place> places;
  places.reserve(records.size());
  for (const std::string_view record : records)
    places.push_back({prefix_of(key_in(record)), record});
  fill(places);
}

// Sorting again is several times quicker than merging, which has to guess at each row.
Run::Run(std::span<const std::shared_ptr<const Run>> runs) {
  std::size_t entries = 0;
  for (const auto& run : runs) entries += run->size();
  std::vector<Place> places;
  places.reserve(entries);
  for (const auto& run : runs) {
    for (const Entry& entry : std::span(run->entries_).subspan(1, run->size())) {
      places.push_back({entry.prefix, run->record(&entry)});
    }
  }
  fill(places);
}

[[gnu::flatten]] void Run::fill(std::vector<Place>& places) {
  sort_and_thin(places);
  std::size_t bytes = 0;
  for (const Place& place : places) bytes += place.record.size();
  bytes_.reserve(bytes);
  entries_.reserve(places.size() + 2);
  entries_.push_back({below_all, 0});
  for (std::size_t i = 0; i < places.size(); ++i) {
    constexpr std::size_t ahead = 16;
    if (i + ahead < places.size()) __builtin_prefetch(places[i + ahead].record.data());
    entries_.push_back({places[i].prefix, bytes_.size()});
    bytes_.put_bytes(places[i].record);
  }
  entries_.push_back({above_all, bytes_.size()});
}

lmdb::Pair Run::at(std::size_t place) const { return pair_in(record(&entries_[place + 1])); }

std::size_t Run::lower_bound(std::string_view key) const {
  const std::uint64_t prefix = prefix_of(key);
  const auto below = [&](const Entry& entry) {
    return entry.prefix != prefix ? entry.prefix < prefix : key_in(record(&entry)) < key;
  };
  const auto entries = std::span(entries_).subspan(1, size());
  return static_cast<std::size_t>(std::ranges::partition_point(entries, below) - entries.begin());
}

Merge::Merge(std::span<const std::shared_ptr<const Run>> runs, std::string_view from,
             tables::Order order)
    : ascending_(order == tables::Order::ascending) {
  for (const auto& run : runs) {
    const std::size_t place = from.empty() && !ascending_ ? run->size() : run->lower_bound(from);
    const bool passed = !ascending_ && (place == run->size() || run->at(place).key != from);
    advance(heads_.emplace_back(Head{0, &run->entries_[place + 1], run.get()}), passed);
  }
}

void Merge::advance(Head& head, bool taken) const {
  head.entry += static_cast<std::ptrdiff_t>(taken) * (ascending_ ? 1 : -1);
  head.rank = head.entry->prefix ^ (ascending_ ? 0 : above_all);
}

// Which run comes next is random, so this is written for the compiler to use no branch on it.
Merge::Head Merge::take() {
  std::uint64_t rank = above_all;
  for (const Head& head : heads_) rank = std::min(rank, head.rank);
  if (rank == above_all) return {};
  if (!is_whole_key(ascending_ ? rank : ~rank)) return take_long_key(rank);
  std::size_t newest = 0;
  for (std::size_t i = 0; i < heads_.size(); ++i) {
    newest = std::max(newest, i * static_cast<std::size_t>(heads_[i].rank == rank));
  }
  const Head first = heads_[newest];
  for (Head& head : heads_) advance(head, head.rank == rank);
  return first;
}

Merge::Head Merge::take_long_key(std::uint64_t rank) {
  const auto key_of = [](const Head& head) { return key_in(head.run->record(head.entry)); };
  Head first;
  std::string_view key;
  for (const Head& head : heads_) {
    if (head.rank != rank) continue;
    const std::string_view own = key_of(head);
    if (key.empty() || (ascending_ ? own <= key : own >= key))
      std::tie(first, key) = std::pair(head, own);
  }
  for (Head& head : heads_) advance(head, head.rank == rank && key_of(head) == key);
  return first;
}

[[gnu::flatten]] std::optional<lmdb::Pair> Merge::next() {
  const Head head = take();
  if (head.run == nullptr) return std::nullopt;
  return pair_in(head.run->record(head.entry));
}

std::size_t runs_to_merge(std::span<const std::shared_ptr<const Run>> runs) {
  constexpr std::size_t fan_in = 32;
  std::size_t smaller = 0;
  for (std::size_t limit = 1024; smaller < runs.size(); limit *= fan_in) {
    while (smaller < runs.size() && runs[runs.size() - 1 - smaller]->bytes() < limit) ++smaller;
    const auto of_this_size = [&](const auto& run) {
      return limit == 1024 || run->bytes() >= limit / fan_in;
    };
    const auto alike =
        static_cast<std::size_t>(std::ranges::count_if(runs.last(smaller), of_this_size));
    // The second test is for small runs that lie between larger ones.
    if (alike >= fan_in || smaller >= 4 * fan_in) return smaller;
  }
  return 0;
}

}  // namespace store
