#pragma once

#include <map>

#include "issuing/event.hpp"
#include "risk/judge.hpp"
#include "tables/reader.hpp"

// What rules did, and what a rule would have done. Both run off the writer, on a snapshot.
namespace issuing {

enum class RulesStage : std::uint8_t {
  ran,
  no_rules,          ///< None was set for the card, its customer, its program or its tenant.
  declined_earlier,  ///< By a check that comes before the rules.
  exempt,            ///< Rules never decline its sort.
};
[[nodiscard]] std::string_view name_of(RulesStage stage);

struct RuleOutcome {
  risk::Rule rule;  ///< As it was then.
  risk::Finding finding;
  Reason reason{};  ///< None unless the payment failed it.
  /// The payment's total as the rule looked at it.
  base::Money amount;
  std::string sentence;
};

struct Explanation {
  RulesStage stage{};
  std::vector<RuleOutcome> rules;
};

[[nodiscard]] Explanation explain(const tables::Reader& stored, const CardEvent& event);

struct Backtest {
  static constexpr std::size_t most_events = 1'000'000;
  static constexpr std::size_t most_listed = 1'000;
  /// How far back the taps since the last PIN are looked for.
  static constexpr std::chrono::days taps_warm_up{30};

  risk::Rule rule;  ///< From risk::prepare. Its mode does not matter.
  base::Instant from;
  base::Instant to;  ///< Not included.
  std::size_t max_listed = 100;
  std::size_t max_events = most_events;  ///< Those of the warm-up and of other scopes included.
};

struct BacktestResult {
  struct Sum {
    std::uint64_t count = 0;
    std::map<base::Currency, std::int64_t> amounts;  ///< They stop at base::max_amount.
  };
  struct Decline {
    EventId event;
    Reason reason{};
    std::string sentence;
  };

  Sum approved;       ///< The scope's requests that rules judge, and were approved.
  Sum would_decline;  ///< Of those.
  std::uint64_t already_declined = 0;  ///< Requests that fail the rule, but were declined anyway.
  std::vector<Decline> declines;       ///< The first of `would_decline`.
  std::size_t events_read = 0;
  std::optional<base::Instant> stopped_at;  ///< Set if `max_events` ended it early.
};

/// As if the rule had counted for one window before `from`, and had then been made active.
[[nodiscard]] BacktestResult run_backtest(const tables::Reader& stored, const Backtest& test);

}  // namespace issuing
