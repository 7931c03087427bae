#include "store/record_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>
#include <thread>

#include "base/invariant.hpp"
#include "base/log.hpp"
#include "store/draft.hpp"
#include "store/failure.hpp"
#include "tables/encoding.hpp"

namespace store {
namespace {

constexpr std::string_view signature = "Holdfast records 1\n";
/// A disk writes each of these whole or not at all.
constexpr std::size_t sector_bytes = 512;
constexpr std::size_t block_bytes = Blocks::block_bytes;
constexpr std::size_t window_bytes = 4 * max_record_bytes;
constexpr std::size_t least_zeros = std::size_t{64} << 10U;
constexpr std::size_t most_zeros = std::size_t{1} << 20U;

std::uint64_t block_start(std::uint64_t offset) { return offset / block_bytes * block_bytes; }
std::uint64_t block_end(std::uint64_t offset) { return block_start(offset + block_bytes - 1); }

std::uint32_t checksum_of(std::string_view bytes, std::uint64_t seed = 0) {
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

struct RecordHead {
  /// Not zero, so that a head which has reached the disk is never taken for one that has not.
  static constexpr std::uint32_t mark = 0xB7;

  std::uint32_t mark_and_size = 0;
  std::uint32_t record_sum = 0;
  std::uint32_t own_sum = 0;

  [[nodiscard]] static RecordHead of(std::string_view record, std::uint64_t offset) {
    RecordHead head{mark | static_cast<std::uint32_t>(record.size()) << 8U, checksum_of(record)};
    head.own_sum = head.sum_at(offset);
    return head;
  }
  [[nodiscard]] static RecordHead in(std::string_view bytes) {
    RecordHead head;
    bytes.copy(reinterpret_cast<char*>(&head), sizeof head);
    return head;
  }

  [[nodiscard]] std::size_t record_bytes() const { return mark_and_size >> 8U; }
  /// With the offset, so that a record's bytes do not pass for a head by quoting one.
  [[nodiscard]] std::uint32_t sum_at(std::uint64_t offset) const {
    return checksum_of({reinterpret_cast<const char*>(this), offsetof(RecordHead, own_sum)},
                       offset);
  }
  [[nodiscard]] bool is_sound_at(std::uint64_t offset) const {
    return (mark_and_size & 0xFFU) == mark && record_bytes() <= max_record_bytes &&
           own_sum == sum_at(offset);
  }
};
static_assert(std::endian::native == std::endian::little);
constexpr std::size_t head_bytes = sizeof(RecordHead);

bool is_blank(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

bool has_blank_sector(std::string_view bytes, std::uint64_t offset) {
  for (std::size_t size = sector_bytes - offset % sector_bytes; !bytes.empty();
       size = sector_bytes) {
    const std::string_view sector = bytes.substr(0, size);
    if (is_blank(sector)) return true;
    bytes.remove_prefix(sector.size());
  }
  return false;
}

/// Past the page cache, where the file system can: that costs less, and what is read after a failed
/// sync is then what the disk has.
base::Descriptor open_direct(const std::filesystem::path& file, int access) {
  base::Descriptor descriptor(::open(file.c_str(), access | O_CLOEXEC));
  if (!descriptor) or_throw(base::file_error(file, "open it"));
  ::fcntl(descriptor.get(), F_SETFL, O_DIRECT);
  return descriptor;
}

/// Some file systems take O_DIRECT, and then refuse the I/O.
ssize_t direct_or_buffered(const base::Descriptor& file, base::FunctionRef<ssize_t()> transfer) {
  const ssize_t bytes = transfer();
  return bytes < 0 && errno == EINVAL && ::fcntl(file.get(), F_SETFL, 0) == 0 ? transfer() : bytes;
}

/// A write to a file that has lost its name succeeds, and is gone at the next start.
void expect_untouched(const base::Descriptor& open, std::uint64_t size,
                      const std::filesystem::path& file) {
  struct statx found{};
  if (::statx(open.get(), "", AT_EMPTY_PATH, STATX_NLINK | STATX_SIZE, &found) != 0) {
    or_throw(base::file_error(file, "examine it"));
  }
  if (found.stx_nlink == 0 || found.stx_size != size) {
    throw_damaged(file, "another program has removed, replaced or resized it while it was in use");
  }
}

}  // namespace

Blocks::Blocks(std::size_t bytes)
    : bytes_(static_cast<char*>(::operator new(bytes, std::align_val_t{block_bytes}))) {}

void Blocks::Free::operator()(char* bytes) const {
  ::operator delete(bytes, std::align_val_t{block_bytes});
}

RecordReader::RecordReader(std::filesystem::path file)
    : file_(std::move(file)),
      descriptor_(open_direct(file_, O_RDONLY)),
      size_when_opened_(file_size(file_)),
      offset_(signature.size()),
      window_(window_bytes) {
  if (size_when_opened_ == 0) throw_damaged(file_, "it is empty");
  if (bytes_at(0, signature.size()) != signature) {
    throw_damaged(file_, "it is no journal file, or one that only a later release reads");
  }
}

std::string_view RecordReader::bytes_at(std::uint64_t offset, std::size_t size) {
  const std::uint64_t window_end = window_at_ + window_size_;
  const bool has_file_end = window_size_ != 0 && window_size_ < window_bytes;
  if (offset < window_at_ || (offset + size > window_end && !has_file_end)) {
    window_at_ = block_start(offset);
    window_size_ = 0;
    // Direct I/O cannot go on from within a block, and only the file's end stops it there.
    while (window_size_ < window_bytes && window_size_ % block_bytes == 0) {
      const ssize_t got = direct_or_buffered(descriptor_, [&] {
        return ::pread(descriptor_.get(), window_.data() + window_size_,
                       window_bytes - window_size_, static_cast<off_t>(window_at_ + window_size_));
      });
      if (got < 0) or_throw(base::file_error(file_, "read it"));
      if (got == 0) break;
      window_size_ += static_cast<std::size_t>(got);
    }
  }
  return std::string_view(window_.data(), window_size_)
      .substr(std::min(offset - window_at_, window_size_), size);
}

std::size_t RecordReader::size_at(std::uint64_t offset) {
  const auto head = RecordHead::in(bytes_at(offset, head_bytes));
  return head.is_sound_at(offset) ? head_bytes + head.record_bytes() : 0;
}

// A record is written over zeros that are durable, and only once the one before it is durable. So
// one that a crash tore lies within a file of whole blocks, lacks a sector, and has no record after
// it.
std::string_view RecordReader::damage() {
  const std::size_t size = size_at(offset_);
  const std::size_t known = std::max(size, head_bytes);
  const std::size_t to_sector_end = known + (-(offset_ + known)) % sector_bytes;
  const std::string_view bytes = bytes_at(offset_, to_sector_end);
  if (bytes.empty()) return {};
  const std::string_view wrong = size == 0 ? "its head is wrong" : "its checksum is wrong";
  const bool may_be_torn =
      size_when_opened_ % block_bytes == 0 ? has_blank_sector(bytes, offset_) : is_blank(bytes);
  if (!may_be_torn) return bytes.size() < known ? "it is cut short" : wrong;
  if (bytes.size() < size) return "it is cut short";
  for (std::uint64_t at = offset_ + known; at < size_when_opened_;) {
    const std::string_view block = bytes_at(at, block_bytes);
    const std::size_t mark = block.find(static_cast<char>(RecordHead::mark));
    if (mark != std::string_view::npos && size_at(at + mark) != 0) return wrong;
    at += mark != std::string_view::npos ? mark + 1 : block_bytes;
  }
  return {};
}

std::optional<std::string_view> RecordReader::next() {
  if (offset_ >= size_when_opened_) return std::nullopt;
  for (int tries_left = 3;; --tries_left) {
    if (const std::size_t size = size_at(offset_)) {
      const std::string_view bytes = bytes_at(offset_, size);
      if (bytes.size() == size &&
          RecordHead::in(bytes).record_sum == checksum_of(bytes.substr(head_bytes))) {
        offset_ += size;
        ++records_;
        return bytes.substr(head_bytes);
      }
    }
    const std::string_view found = damage();
    if (found.empty()) return std::nullopt;
    if (tries_left == 0) throw tables::Damaged(std::string(found));
    // A writer may have been at this very place.
    std::this_thread::sleep_for(std::chrono::milliseconds(tries_left == 3 ? 0 : 5));
    window_size_ = 0;
  }
}

bool RecordReader::skip() {
  const std::size_t size = size_at(offset_);
  if (size == 0 || offset_ + size >= size_when_opened_ || size_at(offset_ + size) == 0) {
    return next().has_value();
  }
  offset_ += size;
  ++records_;
  return true;
}

std::uint64_t RecordReader::skip_to_end() {
  try {
    while (skip()) {
    }
  } catch (const tables::Damaged& found) {
    throw_damaged(file_, fmt::format("the record at byte {}: {}", offset_, found.what()));
  }
  return offset_;
}

void RecordWriter::create(const std::filesystem::path& file) {
  write_whole(file,
              [](const auto& draft) { or_throw(base::create_private_file(draft, signature)); });
}

RecordWriter::RecordWriter(std::filesystem::path file)
    : file_(std::move(file)),
      descriptor_(open_direct(file_, O_WRONLY)),
      tail_(max_record_bytes + 3 * block_bytes) {
  RecordReader reader(file_);
  zeros_end_ = end_ = reader.skip_to_end();
  std::ranges::copy(reader.bytes_at(block_start(end_), end_ % block_bytes), tail_.data());
  records_ = reader.records();
  if (file_size(file_) == end_) return;
  if (!is_blank(reader.bytes_at(end_, head_bytes + max_record_bytes))) {
    base::log::warning("{}: cutting off a write that a crash left unfinished, at byte {}",
                       file_.string(), end_);
  }
  resize_file(file_, end_);
  sync();
}

RecordWriter::~RecordWriter() {
  if (zeros_end_ == end_) return;
  // The zeros do no harm if they stay.
  [[maybe_unused]] const int status = ::ftruncate(descriptor_.get(), static_cast<off_t>(end_));
}

void RecordWriter::append(std::string_view record) {
  base::invariant(record.size() <= max_record_bytes, "a record is too large");
  const std::uint64_t start = block_start(end_);
  const std::uint64_t new_end = end_ + head_bytes + record.size();
  if (block_end(new_end) > zeros_end_) write_zeros_past(new_end);

  const auto head = RecordHead::of(record, end_);
  const auto in_tail = [&](std::uint64_t offset) { return tail_.data() + (offset - start); };
  std::memcpy(in_tail(end_), &head, head_bytes);
  record.copy(in_tail(end_ + head_bytes), record.size());
  std::fill(in_tail(new_end), in_tail(block_end(new_end)), '\0');
  write({in_tail(start), in_tail(block_end(new_end))}, start);
  sync();
  expect_untouched(descriptor_, zeros_end_, file_);
  std::memmove(tail_.data(), in_tail(block_start(new_end)), new_end % block_bytes);
  end_ = new_end;
  ++records_;
}

// Writing over blocks that the file has already changes nothing else of it, so a sync has no size
// or extent to record, and takes half the time.
void RecordWriter::write_zeros_past(std::uint64_t offset) {
  static const Blocks zeros = [] {
    Blocks made(most_zeros);
    std::memset(made.data(), 0, most_zeros);
    return made;
  }();
  const std::uint64_t goal = block_end(offset + std::clamp(end_, least_zeros, most_zeros / 4 * 3));
  for (std::uint64_t at = block_end(zeros_end_); at < goal; at += most_zeros) {
    write({zeros.data(), std::min(goal - at, most_zeros)}, at);
  }
  sync();
  zeros_end_ = goal;
}

void RecordWriter::write(std::string_view blocks, std::uint64_t offset) {
  while (!blocks.empty()) {
    const ssize_t written = direct_or_buffered(descriptor_, [&] {
      return ::pwrite(descriptor_.get(), blocks.data(), blocks.size(), static_cast<off_t>(offset));
    });
    if (written < 0) or_throw(base::file_error(file_, "write it"));
    blocks.remove_prefix(static_cast<std::size_t>(written));
    offset += static_cast<std::size_t>(written);
  }
}

void RecordWriter::sync() {
  if (::fdatasync(descriptor_.get()) != 0) or_throw(base::file_error(file_, "sync it"));
}

void settle_records(const std::filesystem::path& file) {
  or_throw(base::sync_path(file));
  or_throw(base::sync_path(file.parent_path()));
  // Without direct I/O, pages that a sync failed to write stay in the cache as if it had not.
  ::posix_fadvise(open_direct(file, O_RDONLY).get(), 0, 0, POSIX_FADV_DONTNEED);
}

void copy_records(const std::filesystem::path& file, const std::filesystem::path& target) {
  RecordReader reader(file);
  const std::uint64_t end = reader.skip_to_end();
  const base::Descriptor copy(
      ::open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!copy) or_throw(base::file_error(target, "create it"));
  for (std::uint64_t at = 0; at < end;) {
    const std::string_view part = reader.bytes_at(at, std::min(end - at, max_record_bytes));
    if (part.empty()) throw_damaged(file, "it has shrunk while it was copied");
    const ssize_t written = ::write(copy.get(), part.data(), part.size());
    if (written < 0) or_throw(base::file_error(target, "write it"));
    at += static_cast<std::size_t>(written);
  }
  or_throw(base::sync_path(target));
}

}  // namespace store
