#pragma once

#include "clearing/disputes/case_change.hpp"

// Inside clearing/disputes/: what a chargeback or a second presentment does to a case, however it
// came. If a call fails, the caller must undo the step.
namespace clearing::disputes {

[[nodiscard]] bool is_about_a_dispute(const Facts& facts);
/// Whether its money goes the way that it does for a disputed debit.
[[nodiscard]] bool is_about_a_debit(const Facts& facts);

/// What a record does to one case.
struct Effect {
  std::int64_t Dispute::* total;
  EventType type;
  std::int64_t worth;  ///< At the presentment's rate. The rest of its amount is exchange.
};

/// `at_merchant` has no currency if it is not known.
[[nodiscard]] Effect effect_on(const Dispute& dispute, const Facts& facts, base::Money at_merchant);

/// Whether the case has room for it, so that it is neither a repeat nor another case's.
[[nodiscard]] bool has_room_for(const Dispute& dispute, const Facts& facts, const Effect& effect);

/// A closed case takes only what it was left waiting for, which gives nobody cause to decide anew.
[[nodiscard]] bool may_take(const Dispute& dispute, const Facts& facts, const Effect& effect);

/// Its claim counts against the presentment again, so nothing may have taken its place. `returned`
/// is from `given_back`.
[[nodiscard]] base::Result<> reopen(clearing::Tables& all, Dispute dispute, std::int64_t returned,
                                    tables::Step& step);

[[nodiscard]] base::Result<> apply_record(clearing::Tables& all, Dispute dispute,
                                          const Record& record, const Effect& effect, Event event,
                                          tables::Step& step);

}  // namespace clearing::disputes
