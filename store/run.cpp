#include "store/run.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <ranges>

namespace store {
namespace {

constexpr std::size_t prefix_bytes = 8;

/// Sorts as the key's first bytes do. Most keys are no longer, so most comparisons end here.
std::uint64_t prefix_of(std::string_view key) {
  std::uint64_t prefix = 0;
  const std::size_t size = std::min(key.size(), prefix_bytes);
  for (std::size_t i = 0; i < size; ++i) {
    prefix |= std::uint64_t{static_cast<unsigned char>(key[i])} << (56 - 8 * i);
  }
  return prefix;
}

struct Place {
  std::uint64_t prefix = 0;
  std::size_t change = 0;
};

/// By key, and the oldest first within a key.
std::vector<Place> sorted(std::span<const tables::Change> changes) {
  std::vector<Place> places;
  places.reserve(changes.size());
  for (const auto& change : changes) places.push_back({prefix_of(change.key), places.size()});
  boost::sort::pdqsort_branchless(places.begin(), places.end(),
                                  [](Place a, Place b) { return a.prefix < b.prefix; });
  for (auto first = places.begin(); first != places.end();) {
    const auto end = std::find_if(first, places.end(),
                                  [&](Place other) { return other.prefix != first->prefix; });
    if (end - first > 1) {
      std::sort(first, end, [&](Place a, Place b) {
        return std::tie(changes[a.change].key, a.change) <
               std::tie(changes[b.change].key, b.change);
      });
    }
    first = end;
  }
  return places;
}

}  // namespace

Run::Run(std::span<const tables::Change> changes) {
  const std::vector<Place> places = sorted(changes);
  std::size_t bytes = 0;
  for (const auto& change : changes) bytes += change.key.size() + change.value.size() + 4;
  bytes_.reserve(bytes);
  starts_.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const tables::Change& change = changes[places[i].change];
    const bool superseded = i + 1 < places.size() && places[i + 1].prefix == places[i].prefix &&
                            changes[places[i + 1].change].key == change.key;
    if (!superseded) add({change.key, change.value});
  }
}

Run::Run(std::span<const std::shared_ptr<const Run>> runs) {
  std::size_t bytes = 0;
  for (const auto& run : runs) bytes += run->bytes();
  bytes_.reserve(bytes);
  Merge merge(runs, {}, tables::Order::ascending);
  while (const auto change = merge.next()) add(*change);
}

void Run::add(lmdb::Pair change) {
  starts_.push_back(bytes_.size());
  for (const std::string_view part : {change.key, change.value}) {
    bytes_.put_number(part.size());
    bytes_.put_bytes(part);
  }
}

lmdb::Pair Run::at(std::size_t place) const {
  tables::Source in(bytes_.view().substr(starts_[place]));
  return {in.take_part(), in.take_part()};
}

std::size_t Run::lower_bound(std::string_view key) const {
  const auto places = std::views::iota(std::size_t{0}, size());
  const auto below = [&](std::size_t place) { return at(place).key < key; };
  return static_cast<std::size_t>(std::ranges::partition_point(places, below) - places.begin());
}

Merge::Merge(std::span<const std::shared_ptr<const Run>> runs, std::string_view from,
             tables::Order order)
    : ascending_(order == tables::Order::ascending) {
  for (const auto& run : runs) {
    Head head{.run = run.get(),
              .place = from.empty() && !ascending_ ? run->size() : run->lower_bound(from)};
    // Going down past the first place wraps, and so ends the run as passing the last does.
    if (!ascending_ && (head.place == run->size() || run->at(head.place).key != from)) --head.place;
    if (load(head)) heads_.push_back(head);
  }
}

bool Merge::load(Head& head) const {
  if (head.place >= head.run->size()) return false;
  head.change = head.run->at(head.place);
  head.prefix = ascending_ ? prefix_of(head.change.key) : ~prefix_of(head.change.key);
  return true;
}

std::optional<lmdb::Pair> Merge::next() {
  if (heads_.empty()) return std::nullopt;
  std::uint64_t prefix = heads_.front().prefix;
  for (const Head& head : heads_) prefix = std::min(prefix, head.prefix);
  lmdb::Pair first;
  for (const Head& head : heads_) {
    if (head.prefix != prefix) continue;
    const std::string_view key = head.change.key;
    if (first.key.empty() || (ascending_ ? key <= first.key : key >= first.key))
      first = head.change;
  }
  for (auto head = heads_.begin(); head != heads_.end();) {
    const bool taken = head->prefix == prefix && head->change.key == first.key;
    if (taken) ascending_ ? ++head->place : --head->place;
    head = taken && !load(*head) ? heads_.erase(head) : head + 1;
  }
  return first;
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
