#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "store/batch.hpp"
#include "store/failure.hpp"
#include "store/record_file.hpp"

// The journal is a folder of record files, each named after the sequence number of its first batch.
// Only the last is ever written. Everything here throws Failure.
namespace store {

/// By first sequence number.
using JournalFiles = std::map<std::uint64_t, std::filesystem::path>;
[[nodiscard]] JournalFiles journal_files(const std::filesystem::path& folder);

/// Only the state knows that the journal has lost its end, so a rebuild would hide it.
inline constexpr std::string_view lost_end_advice =
    "put the journal's files back or restore a backup, and do not remove state/";

using VisitBatch = base::FunctionRef<void(const std::shared_ptr<const Batch>&)>;

/// Visits the batches from number `first` on, checking each one's hash and its link to the one
/// before, and returns the header for the next. That first batch must exist. tables::Damaged from
/// `visit` is reported with the batch's place.
BatchHeader read_journal(const std::filesystem::path& folder, std::uint64_t first,
                         VisitBatch visit);
/// The same for files that may lie in several folders. `folder` is named if there is none.
BatchHeader read_journal(const JournalFiles& files, const std::filesystem::path& folder,
                         std::uint64_t first, VisitBatch visit);
/// The same for one file.
BatchHeader read_journal_file(std::uint64_t first, const std::filesystem::path& file,
                              VisitBatch visit);

/// Appends, from one thread at a time.
class Journal {
 public:
  /// Starts a new file once the last has `file_bytes` of batches.
  Journal(std::filesystem::path folder, std::uint64_t file_bytes);

  /// As RecordWriter::append.
  void append(const Batch& batch);

 private:
  std::filesystem::path folder_;
  std::uint64_t file_bytes_;
  std::uint64_t next_sequence_ = 0;
  std::optional<RecordWriter> file_;
};

}  // namespace store
