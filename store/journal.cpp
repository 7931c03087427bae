#include "store/journal.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace store {
namespace {

constexpr std::string_view journal_extension = ".batches";

/// Carries the chain from batch to batch and from file to file.
struct Chain {
  std::uint64_t sequence = 0;
  std::optional<BatchHeader> expected;

  void follow(const Batch& batch) {
    const BatchHeader& header = batch.header();
    tables::Source::expect(header.sequence == sequence,
                           "it is missing, and another is in its place");
    tables::Source::expect(!expected || header.previous == expected->previous,
                           "it does not follow from the batch before it");
    expected = batch.next();
  }
};

constexpr std::uint64_t no_end = UINT64_MAX;

/// It stops at `end`, so that no file can stand in for those after it.
void read_file(const std::filesystem::path& file, std::uint64_t first_in_file, std::uint64_t end,
               Chain& chain, VisitBatch visit) {
  RecordReader records(file);
  std::uint64_t sequence = first_in_file;
  try {
    while (sequence < chain.sequence && records.skip()) ++sequence;
    for (; sequence != end; chain.sequence = ++sequence) {
      const auto record = records.next();
      if (!record) return;
      const auto batch = std::make_shared<const Batch>(*record);
      chain.follow(*batch);
      visit(batch);
    }
  } catch (const tables::Damaged& damage) {
    throw_damaged(file, fmt::format("batch {}: {}", sequence, damage.what()));
  }
}

}  // namespace

JournalFiles journal_files(const std::filesystem::path& folder) {
  JournalFiles files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const auto first = base::parse_digits(entry.path().stem().string());
    if (first && entry.path().extension() == journal_extension) files[*first] = entry.path();
  }
  return files;
}

BatchHeader read_journal(const std::filesystem::path& folder, std::uint64_t first,
                         VisitBatch visit) {
  return read_journal(journal_files(folder), folder, first, visit);
}

BatchHeader read_journal(const JournalFiles& files, const std::filesystem::path& folder,
                         std::uint64_t first, VisitBatch visit) {
  Chain chain{.sequence = first};
  auto file = files.upper_bound(first);
  if (file != files.begin()) --file;
  for (; file != files.end(); ++file) {
    if (file->first > chain.sequence) {
      throw_damaged((file == files.begin() ? file : std::prev(file))->second.parent_path(),
                    fmt::format("batches {} to {} are missing", chain.sequence, file->first - 1));
    }
    const std::uint64_t end = std::next(file) != files.end() ? std::next(file)->first : no_end;
    read_file(file->second, file->first, end, chain, visit);
  }
  if (!chain.expected) {
    throw_damaged(
        folder, fmt::format("batch {} is missing, with any after it; {}", first, lost_end_advice));
  }
  return *chain.expected;
}

BatchHeader read_journal_file(std::uint64_t first, const std::filesystem::path& file,
                              VisitBatch visit) {
  Chain chain{.sequence = first};
  read_file(file, first, no_end, chain, visit);
  if (!chain.expected) throw_damaged(file, "it has no batch");
  return *chain.expected;
}

Journal::Journal(std::filesystem::path folder, std::uint64_t file_bytes)
    : folder_(std::move(folder)), file_bytes_(file_bytes) {
  const auto files = journal_files(folder_);
  if (files.empty()) return;
  file_.emplace(files.rbegin()->second);
  next_sequence_ = files.rbegin()->first + file_->records();
}

void Journal::append(const Batch& batch) {
  const std::uint64_t sequence = batch.header().sequence;
  if (file_ && sequence != next_sequence_) {
    throw_damaged(folder_, fmt::format("it ends with batch {}, but was read to end with {}",
                                       next_sequence_ - 1, sequence - 1));
  }
  // A crash may have left the last file with no batch, and then that is this one's.
  if (!file_ || (file_->bytes() >= file_bytes_ && file_->records() != 0)) {
    const auto next = folder_ / fmt::format("{:016}{}", sequence, journal_extension);
    RecordWriter::create(next);
    file_.emplace(next);
  }
  file_->append(batch.bytes());
  next_sequence_ = sequence + 1;
}

}  // namespace store
