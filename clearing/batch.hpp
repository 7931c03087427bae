#pragma once

#include "clearing/interchange/hook.hpp"
#include "clearing/settlement/tally.hpp"
#include "clearing/tables.hpp"

namespace clearing {

/// The records that one step posts. Each moves its holder's money at once, and `finish` books their
/// sums, so that a file does not post to the network's account once for each record.
///
/// If a call fails, the caller must undo the step.
class Batch {
 public:
  Batch(Tables& tables, tables::Step& step) : tables_(tables), step_(step) {}

  /// Asks at once for the rows that these will need; see Step::load.
  void load(std::span<const Item> items);
  /// The item has been completed. It fails only at the ledger's limit.
  [[nodiscard]] base::Result<Record> post(FileId file, const Item& item);
  /// For an operator: returns the record that takes its place.
  [[nodiscard]] base::Result<Record> move(const Record& record,
                                          const issuing::Destination& destination);
  /// Stores and counts a new record whose own side has been booked, such as an operator's entry.
  [[nodiscard]] base::Result<Record> keep(Record record, const issuing::Message& sale);
  [[nodiscard]] base::Result<> finish();

 private:
  [[nodiscard]] base::Result<> book(const Item& item, Record& record);

  Tables& tables_;
  tables::Step& step_;
  settlement::Tally tally_;
  interchange::Hook interchange_{tables_, step_};
};

}  // namespace clearing
