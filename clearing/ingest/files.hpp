#pragma once

#include <vector>

#include "clearing/ingest/report.hpp"
#include "clearing/record.hpp"
#include "hsm/keyring.hpp"
#include "tables/reader.hpp"

// The files that have been taken in.
namespace clearing::ingest {

/// A logical file that has passed every check. Its job then posts its records in order.
struct File {
  static constexpr tables::Spec spec{161, "clearing_files"};
  FileId id;
  Network network{};
  std::string name;    ///< The sender's id for it. Empty for a CSV that has none.
  base::Date date;     ///< Its own, or else the business date on which it came.
  std::string series;  ///< Empty if it has no number.
  std::uint32_t sequence = 0;
  bool is_test = false;
  bool is_dated = false;  ///< As in FileHeader.
  bool has_totals = false;
  bool is_gap_accepted = false;  ///< An operator has said that nothing before it is missing.
  std::string form;              ///< Such as "Mastercard IPM, EBCDIC, 1014-blocked".
  hsm::Fingerprint content;
  std::uint64_t job = 0;  ///< The number of the last job that was to post it.
  base::Instant received;
  base::Instant ended;
  std::uint64_t records = 0;
  std::uint64_t posted = 0;
  RecordId first_record;
  RecordId last_record;
  Report report;

  [[nodiscard]] bool is_finished() const { return posted == records; }

  static auto fields(auto& self) {
    return std::tie(self.network, self.name, self.date, self.series, self.sequence, self.is_test,
                    self.has_totals, self.is_gap_accepted, self.form, self.content, self.job,
                    self.received, self.ended, self.records, self.posted, self.first_record,
                    self.last_record, self.report, self.is_dated);
  }
};

/// Numbers of a series that have not come, though a later one has.
struct Gap {
  Network network{};
  std::string series;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  base::Date from;  ///< The missing files are of these dates, or of one between.
  base::Date to;
  FileId before;  ///< The file that follows them.

  /// Such as "mastercard files 3 to 4 of series 001-12345".
  [[nodiscard]] std::string text() const;
};

/// Every open gap, by series and then in order.
[[nodiscard]] std::vector<Gap> open_gaps(const tables::Reader& stored);
/// The same among these files.
[[nodiscard]] std::vector<Gap> gaps_among(std::vector<File> files);

/// What closing a date needs to know.
struct FilesOfDay {
  std::vector<File> files;       ///< Those with this date, oldest first.
  std::vector<File> unfinished;  ///< Of any date: still posting, or stopped by a failure.
  std::vector<Gap> gaps;         ///< Those that may hide a file of this date or an earlier one.
};

/// It reads every file's row.
[[nodiscard]] FilesOfDay files_of_day(const tables::Reader& stored, base::Date date);

}  // namespace clearing::ingest
