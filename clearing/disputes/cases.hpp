#pragma once

#include "clearing/disputes/survey.hpp"
#include "clearing/tables.hpp"

// What an operator does with a case, which the caller has found. An error names the field as the
// API does, and then the caller must undo the step.
namespace clearing::disputes {

inline constexpr std::size_t max_cases_per_card = 1000;

struct NewCase {
  std::string reason;
  std::int64_t amount = 0;  ///< Zero for all that is left of the presentment.
  bool gives_credit = false;
  /// The refunds that the survey found were for something else.
  bool disregards_refunds = false;
  std::vector<Evidence> evidence;  ///< From `seal_evidence`, as below.
};

[[nodiscard]] base::Result<DisputeId> open_case(clearing::Tables& all, const Survey& survey,
                                                const NewCase& asked, tables::Step& step);

// Each of these is a `conflict` for a case of another status than it needs.

[[nodiscard]] base::Result<> add_evidence(clearing::Tables& all, DisputeId id,
                                          std::span<const Evidence> pieces, tables::Step& step);
[[nodiscard]] base::Result<> give_credit(clearing::Tables& all, DisputeId id, std::string_view note,
                                         tables::Step& step);

/// The chargeback went in this file or, with none, by hand.
[[nodiscard]] base::Result<> mark_sent(clearing::Tables& all, DisputeId id, OutgoingId file,
                                       std::string_view reference, tables::Step& step);
/// For a chargeback that was rejected or reversed: it waits to be sent again.
[[nodiscard]] base::Result<> requeue(clearing::Tables& all, DisputeId id, std::string_view note,
                                     tables::Step& step);
/// We have answered the second presentment by taking it to arbitration.
[[nodiscard]] base::Result<> escalate(clearing::Tables& all, DisputeId id, std::string_view note,
                                      tables::Step& step);

struct Verdict {
  Status status{};  ///< One that is closed.
  /// What the holder keeps of a case that is won or written off; by default its whole claim.
  std::optional<std::int64_t> amount;
  std::string note;
};

/// Only a write-off may cost the tenant anything.
[[nodiscard]] base::Result<> close_case(clearing::Tables& all, DisputeId id, const Verdict& verdict,
                                        tables::Step& step);

}  // namespace clearing::disputes
