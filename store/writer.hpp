#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <list>
#include <map>
#include <string>
#include <unordered_map>

#include "store/work.hpp"
#include "tables/step.hpp"

namespace store {

/// What one turn of the writer decided. Its work may go back only once these changes, and those of
/// every earlier turn, are durable.
struct Decided {
  tables::Turn turn = 0;
  base::Instant time;
  std::string changes;
  Works works;
};

/// Rows that a deferred step needs. Run `miss.load` off the writer, and pass its result to
/// `loaded`.
struct Load {
  std::uint64_t ticket = 0;
  tables::Miss miss;
};

/// Makes every decision, one at a time. It has no thread, clock or disk of its own, so a test can
/// drive it turn by turn.
class Writer {
 public:
  struct Start {
    base::Instant last_time;  ///< Of the last journaled change. Time never goes back past it.
    std::uint64_t id_floor = 0;
    std::uint64_t seed = 0;
    std::size_t cached_rows = 0;  ///< For each table, how many rows to keep that the disk also has.
    std::chrono::microseconds recent_time{};  ///< A log also keeps what it gained in this time.
  };

  struct Conditions {
    base::Instant now;
    bool disk_full = false;
    tables::Turn logs_stored = 0;
    tables::Turn rows_stored = 0;
    bool background_waits = false;
  };

  /// A turn starts no decision once it has this many bytes, so it always fits in one batch.
  static constexpr std::size_t turn_bytes = std::size_t{128} << 10U;
  static constexpr std::size_t turn_decisions = 128;

  Writer(const tables::Catalog& catalog, const Start& start);

  void submit(std::unique_ptr<Work> work);
  void loaded(std::uint64_t ticket, const tables::Miss::Install& install);

  /// Whether a turn would decide anything.
  [[nodiscard]] bool has_work() const { return !live_.empty() || !background_.empty(); }
  [[nodiscard]] bool has_live_work() const { return !live_.empty(); }
  [[nodiscard]] bool is_waiting() const { return !deferred_.empty() || on_errands_ != 0; }

  [[nodiscard]] Decided turn(const Conditions& conditions);
  [[nodiscard]] std::vector<Load> take_loads() { return std::exchange(loads_, {}); }
  /// For `send_on_errands`.
  [[nodiscard]] Works take_errands() { return std::exchange(errands_, {}); }
  /// Gives up all work that has not been decided.
  [[nodiscard]] Works abandon();

 private:
  struct Queued {
    std::unique_ptr<Work> work;
    tables::Turn waiting_since = 0;  ///< When it first missed; zero if it never has.
    bool holds_lane = false;         ///< The rest of its lane is waiting for it.
  };

  void prefetch();
  void decide_first(std::deque<Queued>& queue, tables::Step& step, bool disk_full, Works& decided);
  void defer(Queued queued, tables::Miss miss);
  void hold_lane(Queued& queued);
  void pass_lane_on(std::uint64_t lane);
  void stop_waiting(const Queued& queued);
  std::deque<Queued>& queue_of(const Work& work);

  const tables::Catalog& catalog_;
  Start start_;
  tables::Random random_;
  base::Instant now_;
  tables::Turn turn_ = 0;
  tables::Buffer changes_;
  std::deque<Queued> live_;
  std::deque<Queued> background_;
  std::size_t prefetched_ = 0;  ///< How many at the front of `live_`.
  std::uint64_t last_ticket_ = 0;
  std::unordered_map<std::uint64_t, Queued> deferred_;
  boost::unordered_flat_map<std::uint64_t, std::list<Queued>> held_lanes_;
  std::map<tables::Turn, std::size_t> waiting_since_;  ///< Counts undecided work that has missed.
  std::vector<Load> loads_;
  Works errands_;
  std::size_t on_errands_ = 0;
};

}  // namespace store
