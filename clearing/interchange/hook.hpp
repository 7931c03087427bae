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

/// For a dispute that was won: takes back the part of a presentment's reward that `amount`, in its
/// billing currency, had earned. If it fails, the caller must undo the step.
[[nodiscard]] base::Result<> take_back_reward(clearing::Tables& tables, RecordId presentment,
                                              std::int64_t amount, tables::Step& step);

}  // namespace clearing::interchange
