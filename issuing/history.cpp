#include "issuing/history.hpp"

#include <algorithm>

namespace issuing {
namespace {

using tables::mix;

/// So many of a card's newest events are read one by one, which is all that most cards need.
constexpr std::size_t unindexed_events = 16;
/// Over all cards. Past it the indexes are dropped, and built again as they are needed.
constexpr std::size_t max_indexed_events = 4 * History::max_events;

std::optional<std::uint64_t> hash_if_any(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(hash_of_text(text));
}

std::optional<std::uint64_t> hash_of(Clue clue, const CardEvent& event) {
  const Message& message = event.message;
  const bool awaited = clue == Clue::awaited_stan || clue == Clue::awaited_reference;
  if (awaited && !event.awaits_original) return std::nullopt;
  switch (clue) {
    case Clue::repeat: return hash_of_repeat_key(message);
    case Clue::stan: return message.name.stan;
    case Clue::trace_id: return hash_if_any(message.trace_id.view());
    case Clue::approval_code: return hash_if_any(event.answer.approval_code.view());
    case Clue::transaction: return event.transaction().number;
    case Clue::awaited_stan: return message.likely_original().stan;
    case Clue::arn:
      return event.clearing.arn != 0 ? std::optional(event.clearing.arn) : std::nullopt;
    case Clue::reference:
    case Clue::awaited_reference: break;
  }
  return hash_if_any(message.reference.view());
}

History::Link link_before(const CardEvent& event) { return {event.previous, event.sent_before}; }

bool reaches(const History::Search& search, History::Link link) {
  return link.event && link.event >= search.first && link.latest_sent >= search.sent_since;
}

/// Returns whether to go on.
bool offer(const CardEvent& event, const History::Search& search, History::Visit visit) {
  // No network knows of an on-us sale, so no message or clearing record may be matched with one.
  const bool is_hidden = event.stranger != search.stranger ||
                         (event.message.on_us != 0 && search.clue != Clue::transaction);
  return event.at >= search.since && (is_hidden || visit(event));
}

}  // namespace

[[gnu::flatten]] std::uint64_t with_year(std::uint64_t sent, base::Instant now) {
  constexpr std::uint64_t year_unit = 10'000'000'000;
  const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(now));
  const auto month = static_cast<int>(std::clamp<std::uint64_t>(sent / (year_unit / 100), 1, 12));
  const int months_now = (static_cast<int>(today.year()) - 1900) * 12 +
                         static_cast<int>(static_cast<unsigned>(today.month()));
  return static_cast<std::uint64_t>((months_now + 5 - month) / 12) * year_unit + sent % year_unit;
}

std::uint64_t hash_of_text(std::string_view text) { return std::hash<std::string_view>()(text); }

std::uint64_t hash_of_repeat_key(const Message& message) {
  return mix(mix(message.stamp(), message.name.stan), hash_of_text(message.terminal.view()));
}

const CardEvent& History::read(EventId id, const Search& search, std::size_t ahead,
                               tables::Step& step) {
  if (const CardEvent* event = events_.peek(id).value_or(nullptr)) return *event;
  return step.at(events_, id, [search, ahead](const CardEvent& event) mutable {
    const bool goes_on =
        ahead-- > 0 && event.at >= search.since && reaches(search, link_before(event));
    return goes_on ? std::optional(event.previous) : std::nullopt;
  });
}

void History::search(const Search& search, Visit visit, tables::Step& step) {
  std::size_t seen = 0;
  for (Link link = search.head; reaches(search, link); ++seen) {
    // An event of the running step may be undone and its number reused, so it is never indexed.
    if (seen >= unindexed_events && link.event.number <= events_.last_kept_number()) {
      return search_index(link, search, visit, step);
    }
    const CardEvent& event = read(link.event, search, unindexed_events, step);
    if (!offer(event, search, visit)) return;
    link = link_before(event);
  }
}

void History::search_index(Link start, const Search& search, Visit visit, tables::Step& step) {
  Index& index = index_from(start, search, step);
  const std::uint64_t hash = mix(search.hash, search.stranger);
  for (auto entry = index.entries.lower_bound({hash, start.event});
       entry != index.entries.end() && entry->first == hash; ++entry) {
    if (entry->second < search.first) return;
    const CardEvent& event = read(entry->second, search, 0, step);
    if (!offer(event, search, visit) || !reaches(search, link_before(event))) return;
  }
  while (reaches(search, index.older) && (index.events < max_events || search.to_the_end)) {
    const CardEvent& event = read(index.older.event, search, max_events, step);
    if (event.at < search.since) return;
    add(index, search.clue, event);
    index.older = link_before(event);
    if (hash_of(search.clue, event) == search.hash && !offer(event, search, visit)) return;
  }
}

History::Index& History::index_from(Link start, const Search& search, tables::Step& step) {
  const std::pair key(search.card, search.clue);
  if (indexed_events_ + indexes_.size() > max_indexed_events) {
    // All but this one, which a deferred step may be building up a load at a time.
    auto kept = indexes_.extract(key);
    indexes_.clear();
    indexed_events_ = kept ? kept.mapped().events : 0;
    indexes_.insert(std::move(kept));
  }
  Index& index = indexes_[key];
  const bool usable = index.newest && start.event >= index.older.event &&
                      index.added_later < max_events &&
                      extend_to(start.event, index, search.clue, step);
  if (!usable) reset(index, start);
  return index;
}

/// Fails if there are so many events in between that starting again is quicker.
bool History::extend_to(EventId start, Index& index, Clue clue, tables::Step& step) {
  constexpr std::size_t max_gap = 8192;
  const Search gap{.first = {index.newest.number + 1}};
  // All are read before any is added, since a read may defer the step.
  std::vector<const CardEvent*> newer;
  for (EventId id = start; id > index.newest; id = newer.back()->previous) {
    if (newer.size() == max_gap) return false;
    newer.push_back(&read(id, gap, max_gap, step));
  }
  for (const CardEvent* event : newer) add(index, clue, *event);
  index.added_later += newer.size();
  index.newest = std::max(index.newest, start);
  return true;
}

void History::add(Index& index, Clue clue, const CardEvent& event) {
  ++index.events;
  ++indexed_events_;
  if (const auto hash = hash_of(clue, event))
    index.entries.emplace(mix(*hash, event.stranger), event.id);
}

void History::reset(Index& index, Link start) {
  indexed_events_ -= index.events;
  index = {.newest = start.event, .older = start};
}

}  // namespace issuing
