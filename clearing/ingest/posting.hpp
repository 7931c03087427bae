#pragma once

#include "clearing/batch.hpp"
#include "workflow/slice.hpp"

namespace clearing::ingest {

/// A record as a job stages it. The item has not been completed, which would only lengthen it.
void encode_staged(tables::Buffer& out, FileId file, const Item& item);

/// One step's records, and their files' progress. A record whose file has no row is passed over:
/// that file was seen to be a repeat only at its end.
///
/// A clearing record cannot be declined, so one that cannot post stops its job.
class Posting final : public workflow::Slice {
 public:
  explicit Posting(clearing::Tables& tables) : tables_(tables) {}

  void add(FileId file, const Item& item);
  /// Throws tables::Damaged.
  void add_staged(std::span<const std::string_view> rows);
  [[nodiscard]] std::size_t size() const { return items_.size(); }

  void load(tables::Step& step) override;
  void begin(tables::Step& step) override;
  [[nodiscard]] base::Result<workflow::Made, workflow::RefusedRow> apply(
      std::size_t row, tables::Step& step) override;
  [[nodiscard]] base::Result<> finish(tables::Step& step) override;

 private:
  void turn_to(FileId id, tables::Step& step);

  clearing::Tables& tables_;
  std::vector<FileId> files_;
  std::vector<Item> items_;

  // Of the current run.
  std::unique_ptr<Batch> batch_;
  File file_;
  base::Result<> outcome_;
};

}  // namespace clearing::ingest
