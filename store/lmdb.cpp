#include "store/lmdb.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/file.hpp"
#include "store/draft.hpp"

namespace store::lmdb {
namespace {

using base::ErrorCode;

constexpr std::size_t max_key_bytes = 511;
constexpr std::size_t max_value_bytes = std::size_t{1} << 20U;

thread_local const char* file_in_use = nullptr;

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE};
std::array<struct sigaction, NSIG> earlier_actions;

[[noreturn]] void exit_as_damaged() {
  for (const std::string_view part :
       {"holdfast: ", file_in_use != nullptr ? file_in_use : "the store",
        ": damaged: reading its pages failed\n"}) {
    if (::write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  ::_exit(1);
}

void on_crash(int signal) {
  if (file_in_use != nullptr) exit_as_damaged();
  ::sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  ::raise(signal);
}

unsigned flags_for(Access access, const std::filesystem::path& file) {
  constexpr unsigned always = MDB_NOSUBDIR | MDB_NOTLS;
  if (access == Access::write) return always | MDB_NOMETASYNC;
  // A write-protected copy can have no writer, and no lock file can be made or written beside it.
  using std::filesystem::perms;
  const perms written = perms::owner_write | perms::group_write | perms::others_write;
  const bool is_protected = (status(file).permissions() & written) == perms::none;
  return always | MDB_RDONLY | (is_protected ? MDB_NOLOCK : 0U);
}

MDB_val to_value(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }
std::string_view to_bytes(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

}  // namespace

void report_crashes_as_damage() {
  struct sigaction action{};
  action.sa_handler = on_crash;
  for (const int signal : crash_signals) {
    ::sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
  }
}

void Environment::Close::operator()(MDB_env* handle) const { mdb_env_close(handle); }

void Environment::check(int status, std::string_view action) const {
  if (status == MDB_SUCCESS) return;
  if (status < 0 && status != MDB_MAP_FULL && status != MDB_READERS_FULL) {
    throw_damaged(file_, mdb_strerror(status));
  }
  const std::string cause =
      status < 0 ? mdb_strerror(status) : std::generic_category().message(status);
  throw Failure{{ErrorCode::io, file_.string(), fmt::format("cannot {}: {}", action, cause)}};
}

Environment::Environment(std::filesystem::path file, Access access) : file_(std::move(file)) {
  MDB_env* handle = nullptr;
  check(mdb_env_create(&handle), "open it");
  handle_.reset(handle);
  // LMDB would take a missing or an empty file for a new one.
  const std::uintmax_t bytes = file_size(file_);
  if (bytes == 0) throw_damaged(file_, "it is empty");
  // The map costs only address space, and no file can outgrow its file system.
  constexpr std::uintmax_t gibibyte = 1U << 30U;
  constexpr std::uintmax_t most = 4096 * gibibyte;
  const std::uintmax_t room = std::min(space(file_).capacity, most);
  check(mdb_env_set_mapsize(handle, (std::max(room, bytes) / gibibyte + 1) * gibibyte), "open it");
  check(mdb_env_set_maxdbs(handle, 256), "open it");
  check(mdb_env_set_assert(handle, [](MDB_env*, const char*) { exit_as_damaged(); }), "open it");

  const unsigned flags = flags_for(access, file_);
  const char* const outer = std::exchange(file_in_use, file_.c_str());
  const int status = mdb_env_open(handle, file_.c_str(), flags, 0600);
  file_in_use = outer;
  check(status, "open it");
}

void Environment::create(const std::filesystem::path& file) {
  write_whole(file, [&](const std::filesystem::path& draft) {
    MDB_env* handle = nullptr;
    int status = mdb_env_create(&handle);
    if (status == MDB_SUCCESS) {
      status = mdb_env_open(handle, draft.c_str(), MDB_NOSUBDIR | MDB_NOLOCK, 0600);
      mdb_env_close(handle);
    }
    if (status != MDB_SUCCESS) {
      throw Failure{{ErrorCode::io, file.string(),
                     fmt::format("cannot create it: {}", mdb_strerror(status))}};
    }
    or_throw(base::sync_path(draft));
  });
}

void Environment::copy_to(const std::filesystem::path& target) const {
  const base::Descriptor copy(
      ::open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!copy) or_throw(base::file_error(target, "create it"));
  // A compacting copy never takes the writer's lock.
  const char* const outer = std::exchange(file_in_use, file_.c_str());
  const int status = mdb_env_copyfd2(handle_.get(), copy.get(), MDB_CP_COMPACT);
  file_in_use = outer;
  check(status, fmt::format("copy it to {}", target.string()));
  or_throw(base::sync_path(target));
}

void Environment::forget_dead_readers() const {
  int dead = 0;
  check(mdb_reader_check(handle_.get(), &dead), "check its readers");
}

Transaction::Transaction(const Environment& environment, Mode mode)
    : environment_(environment), mode_(mode), outer_file_(file_in_use) {
  environment.check(
      mdb_txn_begin(environment.handle_.get(), nullptr, mode == read ? MDB_RDONLY : 0, &handle_),
      "begin a transaction");
  file_in_use = environment.file_.c_str();
}

Transaction::~Transaction() {
  if (handle_ != nullptr) mdb_txn_abort(handle_);
  file_in_use = outer_file_;
}

std::optional<Database> Transaction::open(const std::string& name) {
  MDB_dbi database = 0;
  const int status = mdb_dbi_open(handle_, name.empty() ? nullptr : name.c_str(),
                                  mode_ == write ? MDB_CREATE : 0, &database);
  if (status == MDB_NOTFOUND) return std::nullopt;
  environment_.check(status, "open a table");
  return database;
}

std::size_t Transaction::rows_in(Database database) const {
  MDB_stat counts{};
  environment_.check(mdb_stat(handle_, database, &counts), "read it");
  return counts.ms_entries;
}

void Transaction::commit() {
  environment_.check(mdb_txn_commit(std::exchange(handle_, nullptr)), "commit");
}

Cursor::Cursor(const Transaction& transaction, Database database)
    : environment_(transaction.environment_) {
  environment_.check(mdb_cursor_open(transaction.handle_, database, &handle_), "read it");
}

Cursor::~Cursor() { mdb_cursor_close(handle_); }

std::optional<Pair> Cursor::move(int operation, std::string_view key) {
  MDB_val found = to_value(key);
  MDB_val value{};
  const int status = mdb_cursor_get(handle_, &found, &value, static_cast<MDB_cursor_op>(operation));
  if (status == MDB_NOTFOUND) return std::nullopt;
  environment_.check(status, "read it");
  if (found.mv_size > max_key_bytes || value.mv_size > max_value_bytes) {
    throw_damaged(environment_.file_, "a record has an impossible size");
  }
  return Pair{to_bytes(found), to_bytes(value)};
}

std::optional<Pair> Cursor::seek(std::string_view key, tables::Order order) {
  const bool ascending = order == tables::Order::ascending;
  if (key.empty()) return move(ascending ? MDB_FIRST : MDB_LAST, {});
  const auto at_or_above = move(MDB_SET_RANGE, key);
  if (ascending || (at_or_above && at_or_above->key == key)) return at_or_above;
  return move(at_or_above ? MDB_PREV : MDB_LAST, {});
}

std::optional<Pair> Cursor::next(tables::Order order) {
  return move(order == tables::Order::ascending ? MDB_NEXT : MDB_PREV, {});
}

char* Cursor::put(std::string_view key, std::size_t value_bytes, bool append) {
  MDB_val stored_key = to_value(key);
  MDB_val value{value_bytes, nullptr};
  environment_.check(
      mdb_cursor_put(handle_, &stored_key, &value, MDB_RESERVE | (append ? MDB_APPEND : 0)),
      "write it");
  return static_cast<char*>(value.mv_data);
}

void Cursor::erase(std::string_view key) {
  if (move(MDB_SET_KEY, key)) environment_.check(mdb_cursor_del(handle_, 0), "write it");
}

}  // namespace store::lmdb
