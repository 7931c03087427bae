#include "store/run.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace store {
namespace {

constexpr std::size_t prefix_bytes = 8;

std::uint64_t prefix_of(std::string_view key) {
  std::uint64_t prefix = 0;
  const std::size_t size = std::min(key.size(), prefix_bytes);
  for (std::size_t i = 0; i < size; ++i) {
    prefix |= std::uint64_t{static_cast<unsigned char>(key[i])} << (56 - 8 * i);
  }
  return prefix;
}

std::string_view key_in(std::string_view record) { return tables::Source(record).take_part(); }

struct Place {
  std::uint64_t prefix = 0;
  std::size_t record = 0;
};

/// By key, with only the newest of each.
std::vector<Place> sorted(std::span<const std::string_view> records) {
  std::vector<Place> places;
  places.reserve(records.size());
  for (const std::string_view record : records) {
    places.push_back({prefix_of(key_in(record)), places.size()});
  }
  boost::sort::pdqsort_branchless(places.begin(), places.end(),
                                  [](Place a, Place b) { return a.prefix < b.prefix; });
  const auto key_at = [&](Place place) { return key_in(records[place.record]); };
  for (auto first = places.begin(); first != places.end();) {
    const auto end = std::find_if(first, places.end(),
                                  [&](Place other) { return other.prefix != first->prefix; });
    if (end - first > 1) {
      std::sort(first, end, [&](Place a, Place b) {
        return std::pair(key_at(a), b.record) < std::pair(key_at(b), a.record);
      });
    }
    first = end;
  }
  const auto same_key = [&](Place a, Place b) {
    return a.prefix == b.prefix && key_at(a) == key_at(b);
  };
  places.erase(std::unique(places.begin(), places.end(), same_key), places.end());
  return places;
}

}  // namespace

Run::Run(std::span<const std::string_view> records) {
  const std::vector<Place> places = sorted(records);
  std::size_t bytes = 0;
  for (const Place place : places) bytes += records[place.record].size();
  bytes_.reserve(bytes);
  entries_.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    constexpr std::size_t ahead = 8;
    if (i + ahead < places.size()) __builtin_prefetch(records[places[i + ahead].record].data());
    add(places[i].prefix, records[places[i].record]);
  }
}

Run::Run(std::span<const std::shared_ptr<const Run>> runs) {
  std::size_t bytes = 0;
  std::size_t entries = 0;
  for (const auto& run : runs) {
    bytes += run->bytes();
    entries += run->size();
  }
  bytes_.reserve(bytes);
  entries_.reserve(entries);
  for (Merge merge(runs, {}, tables::Order::ascending); !merge.heads_.empty();) {
    const Merge::Head head = merge.take();
    add(head.rank, head.run->record(head.place));
  }
}

void Run::add(std::uint64_t prefix, std::string_view record) {
  entries_.push_back({prefix, bytes_.size()});
  bytes_.put_bytes(record);
}

std::string_view Run::record(std::size_t place) const {
  const std::size_t start = entries_[place].start;
  const std::size_t end = place + 1 < size() ? entries_[place + 1].start : bytes_.size();
  return {bytes_.view().data() + start, end - start};
}

lmdb::Pair Run::at(std::size_t place) const {
  tables::Source in(record(place));
  return {in.take_part(), in.take_part()};
}

std::size_t Run::lower_bound(std::string_view key) const {
  const std::uint64_t prefix = prefix_of(key);
  const auto below = [&](const Entry& entry) {
    return entry.prefix != prefix ? entry.prefix < prefix
                                  : key_in(bytes_.view().substr(entry.start)) < key;
  };
  return static_cast<std::size_t>(std::ranges::partition_point(entries_, below) - entries_.begin());
}

Merge::Merge(std::span<const std::shared_ptr<const Run>> runs, std::string_view from,
             tables::Order order)
    : ascending_(order == tables::Order::ascending) {
  for (const auto& run : runs) {
    std::size_t place = from.empty() && !ascending_ ? run->size() : run->lower_bound(from);
    if (!ascending_ && (place == run->size() || run->at(place).key != from)) --place;
    heads_.push_back({.run = run.get()});
    move_head(heads_.size() - 1, place);
  }
}

void Merge::move_head(std::size_t index, std::size_t place) {
  Head& head = heads_[index];
  // Going down past the first place wraps, and so ends the run as passing the last does.
  if (place >= head.run->size()) {
    heads_.erase(heads_.begin() + static_cast<std::ptrdiff_t>(index));
    return;
  }
  head.place = place;
  head.rank = ascending_ ? head.run->entries_[place].prefix : ~head.run->entries_[place].prefix;
}

Merge::Head Merge::take() {
  const auto key_of = [](const Head& head) { return key_in(head.run->record(head.place)); };
  const auto advance = [&](std::size_t index) {
    move_head(index, ascending_ ? heads_[index].place + 1 : heads_[index].place - 1);
  };
  std::size_t newest = 0;
  std::uint64_t rank = heads_[0].rank;
  for (std::size_t i = 1; i < heads_.size(); ++i) {
    newest = heads_[i].rank <= rank ? i : newest;
    rank = std::min(rank, heads_[i].rank);
  }
  if (std::ranges::count(heads_, rank, &Head::rank) == 1) {
    const Head first = heads_[newest];
    advance(newest);
    return first;
  }

  Head first = heads_[newest];
  std::string_view key = key_of(first);
  for (std::size_t i = newest; i-- > 0;) {
    if (heads_[i].rank != rank) continue;
    const std::string_view other = key_of(heads_[i]);
    if (ascending_ ? other < key : other > key) std::tie(first, key) = std::pair(heads_[i], other);
  }
  for (std::size_t i = newest + 1; i-- > 0;) {
    if (heads_[i].rank == rank && key_of(heads_[i]) == key) advance(i);
  }
  return first;
}

std::optional<lmdb::Pair> Merge::next() {
  if (heads_.empty()) return std::nullopt;
  const Head head = take();
  return head.run->at(head.place);
}

std::size_t runs_to_merge(std::span<const std::shared_ptr<const Run>> runs) {
  constexpr std::size_t fan_in = 8;
  std::size_t small_enough = 0;
  for (std::size_t limit = 4096; small_enough < runs.size(); limit *= fan_in) {
    while (small_enough < runs.size() && runs[runs.size() - 1 - small_enough]->bytes() < limit) {
      ++small_enough;
    }
    if (small_enough >= fan_in) return small_enough;
  }
  return 0;
}

}  // namespace store
