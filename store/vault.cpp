#include "store/vault.hpp"

#include <fcntl.h>
#include <openssl/rand.h>
#include <unistd.h>
#include <xxhash.h>

#include <fstream>
#include <limits>
#include <span>
#include <utility>

#include "base/file.hpp"
#include "base/invariant.hpp"
#include "base/listing.hpp"
#include "base/text.hpp"
#include "store/failure.hpp"
#include "tables/encoding.hpp"

namespace store {
namespace {

constexpr const char* vault_name = "vault";
constexpr const char* shares_name = "keys";
constexpr Vault::Slot slots_at_once = 1024;
/// A commit may wait behind one.
constexpr std::size_t file_piece_bytes = std::size_t{256} << 10U;
constexpr auto any_size = std::numeric_limits<std::size_t>::max();

void make_durable_folder(const std::filesystem::path& folder) {
  create_directory(folder);
  or_throw(base::sync_path(absolute(folder).parent_path()));
}

void random_fill(std::span<char> bytes) {
  const int status = RAND_priv_bytes(reinterpret_cast<unsigned char*>(bytes.data()),
                                     static_cast<int>(bytes.size()));
  base::invariant(status == 1, "the system has no entropy");
}

std::string new_draft_name() {
  std::array<char, 8> mark{};
  random_fill(mark);
  return "draft-" + base::to_hex({mark.data(), mark.size()});
}

/// One that has just been erased is not missed.
void copy_vault_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  const auto bytes = base::read_file(from, any_size);
  if (!bytes && bytes.error().code == base::ErrorCode::not_found) return;
  or_throw(bytes.and_then([&](const auto& all) { return base::create_private_file(to, all); }));
}

}  // namespace

struct Vault::Note {
  enum class Kind : std::uint8_t { shares = 0, file_piece = 1, erasure = 2 };

  Kind kind{};
  Slot slot = 0;
  std::string bytes;  ///< Records from that slot on, or a piece of a file.
  std::string name;
  std::string draft;  ///< Where the pieces gather.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.slot, self.bytes, self.name, self.draft, self.offset,
                    self.size);
  }
};

Vault::Vault(const std::filesystem::path& folder) : folder_(folder / vault_name) {
  if (!exists(folder_ / shares_name)) return;
  std::ifstream file(folder_ / shares_name, std::ios::binary);
  for (Record record; file.read(reinterpret_cast<char*>(&record), sizeof record);) {
    records_.push_back(record);
  }
  if (!file.eof()) or_throw(base::file_error(folder_ / shares_name, "read it"));
}

Vault::Record Vault::record_of(Slot slot, const Share& share) {
  Record record{share};
  std::uint64_t hash = XXH3_64bits_withSeed(share.data(), share.size(), slot);
  for (char& byte : record.checksum) byte = static_cast<char>(std::exchange(hash, hash >> 8U));
  return record;
}

Vault::Found Vault::find(Slot slot) const {
  const std::lock_guard lock(mutex_);
  if (slot == 0 || slot > records_.size()) return {};
  const Record& record = records_[slot - 1];
  if (record.checksum != record_of(slot, record.share).checksum) return {};
  return {record.share == Share{} ? State::erased : State::live, record.share};
}

bool Vault::is_prepared(Slot first_unused) const {
  const std::lock_guard lock(mutex_);
  return first_unused < prepared_below_;
}

// What an earlier process prepared is not trusted: a crash may have torn it, and after a restore
// the original has given it to other people.
void Vault::prepare(Slot first_unused) {
  const std::lock_guard writing(writing_);
  if (is_prepared(first_unused)) return;
  std::vector<Record> records;
  for (Slot slot = first_unused; slot < first_unused + slots_at_once; ++slot) {
    Share share{};
    random_fill(share);
    records.push_back(record_of(slot, share));
  }
  write(first_unused, records);
  tell({Note::Kind::shares,
        first_unused,
        {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)}});
  const std::lock_guard lock(mutex_);
  prepared_below_ = first_unused + slots_at_once;
}

void Vault::write(Slot first, const std::vector<Record>& records) {
  make_durable_folder(folder_);
  const std::filesystem::path path = folder_ / shares_name;
  const base::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const std::size_t bytes = records.size() * sizeof(Record);
  const auto offset = static_cast<off_t>((first - 1) * sizeof(Record));
  if (!file || std::cmp_not_equal(::pwrite(file.get(), records.data(), bytes, offset), bytes) ||
      ::fsync(file.get()) != 0) {
    or_throw(base::file_error(path, "write it"));
  }
  or_throw(base::sync_path(folder_));
  const std::lock_guard lock(mutex_);
  records_.resize(std::max<std::size_t>(records_.size(), first - 1 + records.size()));
  std::ranges::copy(records, records_.begin() + static_cast<std::ptrdiff_t>(first - 1));
}

std::filesystem::path Vault::files_of(Slot slot) const { return folder_ / std::to_string(slot); }

base::Result<> Vault::put_file(Slot slot, const std::string& name, std::string_view bytes) {
  return guarded([&] {
    const std::filesystem::path folder = files_of(slot);
    make_durable_folder(folder);
    if (!exists(folder / name)) {
      const auto draft = folder / new_draft_name();
      const auto written = base::create_private_file(draft, bytes);
      written ? rename(draft, folder / name) : static_cast<void>(remove(draft));
      or_throw(written);
    }
    or_throw(base::sync_path(folder));
    Note piece{Note::Kind::file_piece, slot, {}, name, new_draft_name(), 0, bytes.size()};
    for (; witness_ && piece.offset < bytes.size(); piece.offset += file_piece_bytes) {
      piece.bytes = bytes.substr(piece.offset, file_piece_bytes);
      tell(piece);
    }
  });
}

base::Result<std::string> Vault::file(Slot slot, const std::string& name) const {
  return base::read_file(files_of(slot) / name, any_size);
}

base::Result<> Vault::erase(Slot slot) {
  return guarded([&] {
    const std::lock_guard writing(writing_);
    wipe(slot);
    tell({Note::Kind::erasure, slot});
  });
}

void Vault::wipe(Slot slot) {
  write(slot, {record_of(slot, {})});
  remove_all(files_of(slot));
  or_throw(base::sync_path(folder_));
}

void Vault::set_witness(std::function<void(std::string_view)> witness) {
  witness_ = std::move(witness);
}

void Vault::tell(const Note& note) const {
  if (witness_) witness_(tables::to_bytes(note));
}

// A vault that was copied while the pieces were on their way has the whole file, or its erasure.
void Vault::take_piece(const Note& piece) {
  const std::filesystem::path folder = files_of(piece.slot);
  const auto draft = folder / std::filesystem::path(piece.draft).filename();
  const auto whole = folder / std::filesystem::path(piece.name).filename();
  if (exists(whole) || (piece.offset > 0 && !exists(draft))) return;
  make_durable_folder(folder);
  const base::Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const auto offset = static_cast<off_t>(piece.offset);
  const std::string& bytes = piece.bytes;
  if (!file ||
      std::cmp_not_equal(::pwrite(file.get(), bytes.data(), bytes.size(), offset), bytes.size()) ||
      ::fsync(file.get()) != 0) {
    or_throw(base::file_error(draft, "write it"));
  }
  if (piece.offset + bytes.size() == piece.size) rename(draft, whole);
  or_throw(base::sync_path(folder));
}

base::Result<> Vault::apply(std::string_view bytes) {
  return guarded([&] {
    const auto note = tables::from_bytes<Note>(bytes);
    tables::Source::expect(note.slot > 0, "a change of the vault names no person");
    const std::lock_guard writing(writing_);
    switch (note.kind) {
      case Note::Kind::file_piece: return take_piece(note);
      case Note::Kind::erasure: return wipe(note.slot);
      case Note::Kind::shares: {
        std::vector<Record> records(note.bytes.size() / sizeof(Record));
        note.bytes.copy(reinterpret_cast<char*>(records.data()), records.size() * sizeof(Record));
        return write(note.slot, records);
      }
    }
    throw tables::Damaged("a change of the vault is of a later release");
  });
}

// The shares go last. So if a file was erased before it was copied, the copy has that erasure too.
void Vault::copy(const std::filesystem::path& folder, const std::filesystem::path& target) {
  const std::filesystem::path from = folder / vault_name;
  const std::filesystem::path to = target / vault_name;
  if (!exists(from)) return;
  make_durable_folder(to);
  for (const auto& person : std::filesystem::directory_iterator(from)) {
    if (!is_directory(person.path())) continue;
    const auto files = base::list_folder_if_there(person);
    if (!files) throw Failure{files.error()};
    make_durable_folder(to / person.path().filename());
    for (const std::filesystem::path& file : *files)
      copy_vault_file(file, to / person.path().filename() / file.filename());
  }
  copy_vault_file(from / shares_name, to / shares_name);
}

}  // namespace store
