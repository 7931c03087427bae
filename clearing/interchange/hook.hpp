#pragma once

#include "clearing/tables.hpp"

namespace clearing::interchange {

/// One Batch's interchange sums and rewards.
class Hook {
 public:
  Hook(clearing::Tables& tables, tables::Step& step);
  ~Hook();

  /// Sets what a new record is expected to earn, and counts it.
  void add(Record& record, const issuing::Message& sale);
  /// For a record that an operator has moved. It comes off the month that is open now.
  void withdraw(const Record& record);
  /// Pays the rewards and stores the sums. It fails only at the ledger's limit.
  [[nodiscard]] base::Result<> finish();

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

// For disputes. `billed` is a part of the presentment's billing amount. If a call fails, the caller
// must undo the step.

/// Takes back the reward that this part had earned, and returns how much that was.
[[nodiscard]] base::Result<std::int64_t> take_back_reward(clearing::Tables& tables,
                                                          RecordId presentment, std::int64_t billed,
                                                          tables::Step& step);
/// Gives back the `amount` that was taken for this part, within the monthly cap.
[[nodiscard]] base::Result<> restore_reward(clearing::Tables& tables, RecordId presentment,
                                            std::int64_t billed, std::int64_t amount,
                                            tables::Step& step);

}  // namespace clearing::interchange
