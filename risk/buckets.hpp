#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "risk/calendar.hpp"
#include "risk/judge.hpp"

// One rule's counter, as a few buckets among those of a card, a customer or a merchant. Pure.
//
// A calendar window is one bucket. A rolling window is cut on a fixed grid, and a bucket leaves the
// window when its latest payment does. So a payment is counted for up to one step of the grid too
// long, and never too short.
namespace risk {

inline constexpr std::uint32_t steps_in_a_window = 30;

struct Bucket {
  RevisionId counter;
  std::uint32_t until = 0;  ///< When it stops counting, in seconds since 1970; zero for never.
  std::uint32_t count = 0;
  std::int64_t amount = 0;
  /// For `two_countries` the country, and for `pin_after_taps` the first event that it counted.
  std::uint64_t mark = 0;

  [[nodiscard]] bool is_live(base::Instant now) const {
    return until == 0 || now.time_since_epoch() < std::chrono::seconds(until);
  }

  static auto fields(auto& self) {
    return std::tie(self.counter, self.until, self.count, self.amount, self.mark);
  }
};

/// Sorted by counter, and then oldest first.
using Buckets = std::vector<Bucket>;

/// Whose buckets they are.
struct Subject {
  Per per{};
  std::uint64_t number = 0;  ///< For a merchant, a hash of it and the counter.

  static auto fields(auto& self) { return std::tie(self.per, self.number); }
  friend auto operator<=>(const Subject&, const Subject&) = default;
};

/// For a rule that counts. A card with no customer stands for its own.
[[nodiscard]] Subject subject_of(const Rule& rule, const Parties& parties, const Facts& facts);

/// A change in a payment's total. A rise has the time, event and version of the present. A fall has
/// those of the rise that it takes back, so a fall that spans several rises is several shifts.
struct Shift {
  base::Instant at;
  std::uint64_t event = 0;
  RevisionId version;
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// What became of one message.
struct Effect {
  base::Instant now;
  bool is_attempt = false;  ///< A request that begins a payment,
  bool failed = false;      ///< and was declined for a fault of its own.
  bool opens = false;       ///< It begins a payment now, unlike an advice, and was approved.
  bool proves_pin = false;
  std::span<const Shift> shifts;
};

/// Called only if a calendar window has something to count.
using CalendarOf = base::FunctionRef<Calendar&()>;

[[nodiscard]] Reading read(const Rule& rule, const Facts& facts, base::Instant now,
                           std::span<const Bucket> buckets);

/// Returns whether the buckets changed.
bool tally(const Rule& rule, const Facts& facts, const Effect& effect, CalendarOf calendar,
           Buckets& buckets);

/// Removes the buckets that have left their window or been given back in full.
void prune(Buckets& buckets, base::Instant now);

}  // namespace risk
