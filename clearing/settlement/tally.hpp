#pragma once

#include "clearing/settlement/rows.hpp"

namespace clearing::settlement {

class Draft;
struct Tables;

/// A movement of one of a share's system accounts. Positive credits it.
struct Leg {
  ledger::Role role{};
  base::Currency currency{};
  std::int64_t amount = 0;
};

/// Nets it with the account's other legs. False as `add_to`.
[[nodiscard]] bool add_leg(std::vector<Leg>& legs, const Leg& leg);

/// The sums of a batch's records, until they are booked.
class Tally {
 public:
  /// With the sign -1, for a record that no longer counts.
  void add(const Record& record, std::int64_t sign = 1);
  /// Makes one posting for each tenant of each settlement, and is empty again. It fails only at a
  /// limit, and then the caller must undo the step.
  [[nodiscard]] base::Result<> book(Tables& tables, tables::Step& step);

 private:
  struct Part {
    Cycle cycle;
    base::TenantId tenant;
    Sums sums;
    std::vector<Exchange> exchanges;
    std::vector<Leg> booked_to;
  };

  struct Position {
    Cycle cycle;
    std::int64_t amount = 0;
  };

  static void enter(const Part& part, Draft& draft);

  std::vector<Part> parts_;
  std::vector<Position> positions_;
  bool fits_ = true;
};

[[nodiscard]] inline Cycle cycle_of(const Facts& facts) {
  return {facts.settlement_date, facts.network, facts.settlement.currency};
}

/// A position record with no amount says nothing.
[[nodiscard]] inline bool states_a_net(const Facts& facts) {
  return facts.kind == Kind::position && facts.settlement.currency != base::Currency::none;
}

}  // namespace clearing::settlement
