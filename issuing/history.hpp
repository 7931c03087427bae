#pragma once

#include <map>
#include <set>

#include "issuing/event.hpp"

namespace issuing {

/// The sender's time MMDDhhmmss with the year nearest to `now` put before it, so that times compare
/// across New Year. It never falls as `now` rises.
[[nodiscard]] std::uint64_t with_year(std::uint64_t sent, base::Instant now);

/// A way to look for an event.
enum class Clue : std::uint8_t {
  repeat,
  stan,
  trace_id,
  reference,
  approval_code,
  transaction,
  awaited_stan,
  awaited_reference,
  arn,
};

/// What to look for under a clue: a trace number, a transaction's number or an ARN's hash as it is,
/// and otherwise one of these hashes.
[[nodiscard]] std::uint64_t hash_of_text(std::string_view text);
[[nodiscard]] std::uint64_t hash_of_repeat_key(const Message& message);

/// Searches a card's chain of events. Repeats and follow-ups all name the card, so no index with a
/// random key has to be written for each authorization.
///
/// Most searches read nothing: a message sent later than all before it on its card is no repeat.
/// The others read a few recent events. For a busy card it remembers what it has read, so that the
/// work does not grow with the length of the chain. That memory is only a cache.
class History {
 public:
  /// A search sees at least this many of a card's newest events.
  static constexpr std::size_t max_events = 250'000;

  /// An event, and the latest sender's time in it and all before it. That says whether a search
  /// needs the event, without reading it.
  struct Link {
    EventId event;
    std::uint64_t latest_sent = 0;
  };

  struct Search {
    CardId card;
    Link head;
    std::uint32_t stranger = 0;
    Clue clue{};
    std::uint64_t hash = 0;
    // It stops at the first event that is older than any of these.
    std::uint64_t sent_since = 0;  ///< As `with_year` gives it.
    base::Instant since;
    EventId first;
    bool to_the_end = false;  ///< Past `max_events`, where missing an event would move money twice.
  };

  /// Gets events that may show the clue, newest first, and returns whether to go on.
  using Visit = base::FunctionRef<bool(const CardEvent&)>;

  explicit History(tables::Table<CardEvent>& events) : events_(events) {}

  void search(const Search& search, Visit visit, tables::Step& step);

 private:
  /// One clue of every event from `newest` back to, but not including, `older`.
  struct Index {
    EventId newest;
    Link older;
    std::size_t events = 0;
    std::size_t added_later = 0;  ///< Of those, the ones that are newer than the index.
    std::set<std::pair<std::uint64_t, EventId>, std::greater<>> entries;
  };

  /// If it has to be loaded, up to `ahead` of the events before it come too.
  const CardEvent& read(EventId id, const Search& search, std::size_t ahead, tables::Step& step);
  void search_index(Link start, const Search& search, Visit visit, tables::Step& step);
  Index& index_from(Link start, const Search& search, tables::Step& step);
  bool extend_to(EventId start, Index& index, Clue clue, tables::Step& step);
  void add(Index& index, Clue clue, const CardEvent& event);
  void reset(Index& index, Link start);

  tables::Table<CardEvent>& events_;
  std::map<std::pair<CardId, Clue>, Index> indexes_;
  std::size_t indexed_events_ = 0;
};

}  // namespace issuing
