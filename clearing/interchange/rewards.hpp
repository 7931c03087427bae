#pragma once

#include "clearing/interchange/tables.hpp"

// Cashback and points. If a call fails, the caller must undo the step.
namespace clearing::interchange {

/// Gathers one step's rewards, so that the rows which they undo are read from disk together.
class Rewarder {
 public:
  Rewarder(clearing::Tables& all, tables::Step& step)
      : all_(all), own_(*all.interchange), step_(step) {}

  /// For a presentment that has just posted. `profile` may be null.
  void add(const Record& record, const issuing::Message& sale, const issuing::Card& card,
           const ProgramProfile* profile);
  /// Undoes the part of a record's reward that goes with so much of its billing amount.
  void undo(RecordId record, std::int64_t billed);
  /// Gives back at once what an `undo` took.
  [[nodiscard]] base::Result<> restore(RecordId record, std::int64_t billed, std::int64_t amount);
  /// Carries them out, in order.
  [[nodiscard]] base::Result<> finish();

 private:
  /// With no earner, it undoes the record's reward.
  struct Claim {
    RecordId record;
    std::int64_t billed = 0;
    EarnerKey earner;
    std::int64_t amount = 0;    ///< Before the monthly cap. A refund's is negative.
    std::int64_t over_cap = 0;  ///< The same, beyond the transaction's cap.
  };

  [[nodiscard]] Earner earner_now(const EarnerKey& key) const;
  [[nodiscard]] std::int64_t room_of(const Earner& earner) const;
  [[nodiscard]] base::Result<> grant(const Claim& claim);
  [[nodiscard]] base::Result<> revoke(const Claim& claim);
  [[nodiscard]] base::Result<> credit(Earner earner, std::int64_t amount);

  clearing::Tables& all_;
  Tables& own_;
  tables::Step& step_;
  std::vector<Claim> claims_;
  std::vector<std::pair<MonthKey, std::int64_t>> cashback_;
};

struct PointsOrder {
  issuing::CardId card;
  std::int64_t points = 0;
  std::string reason;
};

/// Takes points off the balance. With `to_wallet`, the wallet gets their value from `rewards`.
[[nodiscard]] base::Result<PointsEntry> redeem_points(clearing::Tables& all,
                                                      const PointsOrder& order, bool to_wallet,
                                                      tables::Step& step);
/// Adds points or, if they are negative, takes them off, though not below zero.
[[nodiscard]] base::Result<PointsEntry> adjust_points(clearing::Tables& all,
                                                      const PointsOrder& order, tables::Step& step);

}  // namespace clearing::interchange
