#pragma once

#include "clearing/files/reader.hpp"
#include "clearing/ingest/load.hpp"
#include "clearing/ingest/tables.hpp"

namespace clearing::ingest {

/// Where the records that are still to be posted go.
class Outlet {
 public:
  virtual ~Outlet() = default;
  /// `file` has only what its header says.
  [[nodiscard]] virtual base::Result<> take(const File& file, const Item& item) = 0;
};

/// Tells new logical files from known ones, sums them, and passes their records on with no card
/// number. Its owner has the turn to make a job, so that no other file is added meanwhile.
class Intake final : public FileSink {
 public:
  struct Start {
    FileId next_id;
    base::Date today;
    bool allow_test = false;
  };

  Intake(const Parts& parts, const Start& start, Outlet& outlet)
      : parts_(parts), start_(start), outlet_(outlet), hasher_(parts.keys.card_hasher()) {}

  [[nodiscard]] base::Result<> begin(const FileHeader& header) override;
  [[nodiscard]] base::Result<> record(FileRecord& record) override;
  [[nodiscard]] base::Result<> warning(const base::Error& warning) override;
  [[nodiscard]] base::Result<> end(const FileTrailer& trailer) override;

  /// Call it once the reader has finished.
  [[nodiscard]] std::vector<Arrival> take_arrivals(const std::string& form);

 private:
  [[nodiscard]] base::Result<std::optional<Arrival>> find_named(const File& file) const;
  [[nodiscard]] base::Result<std::optional<Arrival>> find_twin(const File& file) const;
  [[nodiscard]] base::Result<> check_not_ours(const FileHeader& header) const;
  [[nodiscard]] base::Result<> count(const Facts& facts);
  void hash_pending();

  const Parts& parts_;
  Start start_;
  Outlet& outlet_;
  hsm::CardHasher hasher_;
  std::vector<Arrival> arrivals_;
  std::int64_t gross_ = 0;
  std::size_t totals_ = 0;
  std::size_t warnings_kept_ = 0;

  // Of the logical file that is being read.
  File file_;
  std::optional<Arrival> earlier_;
  tables::Buffer unhashed_;
};

}  // namespace clearing::ingest
