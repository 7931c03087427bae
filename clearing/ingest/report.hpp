#pragma once

#include <string>
#include <vector>

#include "clearing/record.hpp"

namespace clearing::ingest {

/// A file's records of one kind in one pair of currencies. Amounts are never negative, but for the
/// interchange, which is positive if we earn it.
struct Total {
  Kind kind{};
  bool is_refund = false;  ///< A presentment that pays the holder, or its reversal.
  bool is_reversal = false;
  bool is_credit = false;
  std::uint64_t count = 0;
  base::Money billing;
  base::Money settlement;
  std::int64_t interchange = 0;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.is_refund, self.is_reversal, self.is_credit, self.count,
                    self.billing, self.settlement, self.interchange);
  }
};

/// The records in one billing currency that had one match rule, or one doubt.
template <class Outcome>
struct Tally {
  Outcome outcome{};
  std::uint64_t count = 0;
  base::Money billing;  ///< Whichever way each went.

  static auto fields(auto& self) { return std::tie(self.outcome, self.count, self.billing); }
};

/// What a file holds, known before it posts, and how the records that have posted were matched.
struct Report {
  std::vector<Total> totals;
  std::vector<Tally<issuing::MatchRule>> rules;  ///< Of presentments.
  std::vector<Tally<issuing::Doubt>> doubts;
  std::uint64_t warning_count = 0;
  std::vector<std::string> warnings;  ///< The first few.

  /// The caller has made sure that no sum of the file's amounts overflows.
  void count_read(const Facts& facts);
  void count_posted(const Record& record);
  /// Adds the other's rules and doubts.
  void add_outcomes(const Report& other);

  /// For each settlement currency, less interchange. It is negative if the network owes us.
  [[nodiscard]] std::vector<base::Money> owed() const;
  [[nodiscard]] std::uint64_t doubtful() const;

  static auto fields(auto& self) {
    return std::tie(self.totals, self.rules, self.doubts, self.warning_count, self.warnings);
  }
};

}  // namespace clearing::ingest
