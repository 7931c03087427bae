#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "base/file.hpp"

// A file of records, each made durable by one write and one sync. docs/architecture.md has the
// format, and how a write that a crash tore is told from damage. Everything here throws Failure.
namespace store {

inline constexpr std::size_t max_record_bytes = std::size_t{1} << 20U;

/// Memory that is aligned for direct I/O.
class Blocks {
 public:
  static constexpr std::size_t block_bytes = 4096;

  explicit Blocks(std::size_t bytes);

  [[nodiscard]] char* data() const { return bytes_.get(); }

 private:
  struct Free {
    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Free> bytes_;
};

/// It may run beside a writer, and then ends soon after what the file had when it was opened.
class RecordReader {
 public:
  explicit RecordReader(std::filesystem::path file);

  /// Valid until the next call. There is none after the last whole record. Throws tables::Damaged
  /// if what follows that cannot be the remains of one unfinished write.
  [[nodiscard]] std::optional<std::string_view> next();
  /// As `next`, but it does not check a record that another follows.
  bool skip();
  /// Skips all that is left, and returns the offset after the last record.
  std::uint64_t skip_to_end();
  /// Read or skipped so far.
  [[nodiscard]] std::uint64_t records() const { return records_; }

  /// Fewer than `size` at the file's end.
  [[nodiscard]] std::string_view bytes_at(std::uint64_t offset, std::size_t size);

 private:
  /// Of the record whose head is there, with that head. Zero if there is no sound head.
  [[nodiscard]] std::size_t size_at(std::uint64_t offset);
  /// Empty if the bytes at `offset_` are what a crash could leave.
  [[nodiscard]] std::string_view damage();

  std::filesystem::path file_;
  base::Descriptor descriptor_;
  std::uint64_t size_when_opened_;
  std::uint64_t offset_ = 0;
  std::uint64_t records_ = 0;
  Blocks window_;
  std::uint64_t window_at_ = 0;
  std::size_t window_size_ = 0;
};

/// For one thread, and one process.
class RecordWriter {
 public:
  /// Makes a file with no record, which is whole or absent after a crash.
  static void create(const std::filesystem::path& file);

  /// Cuts off what a crash left after the last whole record.
  explicit RecordWriter(std::filesystem::path file);
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter();

  /// Returns when the record is durable. After a failure it may or may not be, and nothing more may
  /// be appended: the kernel has forgotten which pages it failed to write.
  void append(std::string_view record);

  [[nodiscard]] std::uint64_t bytes() const { return end_; }
  [[nodiscard]] std::uint64_t records() const { return records_; }

 private:
  void write_zeros_past(std::uint64_t offset);
  void write(std::string_view blocks, std::uint64_t offset);
  void sync();

  std::filesystem::path file_;
  base::Descriptor descriptor_;
  std::uint64_t records_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t zeros_end_ = 0;
  Blocks tail_;  ///< Begins with the records' bytes in the block that `end_` is in.
};

/// After a crash, makes what is read from the file next the same as what a power cut would leave.
void settle_records(const std::filesystem::path& file);

/// A synced copy of the whole records, to a file that does not exist.
void copy_records(const std::filesystem::path& file, const std::filesystem::path& target);

}  // namespace store
