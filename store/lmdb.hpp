#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "store/failure.hpp"
#include "tables/reader.hpp"

struct MDB_env;
struct MDB_txn;
struct MDB_cursor;

// Everything here throws Failure.
namespace store::lmdb {

enum class Access {
  write,  ///< A crash may undo the last commit, but never tears one.
  read,   ///< Beside a writer in another process.
};

using Database = unsigned;

/// One LMDB file. A process must not have the same one open twice.
class Environment {
 public:
  Environment(std::filesystem::path file, Access access);

  /// Makes an empty file that is whole or absent after a crash.
  static void create(const std::filesystem::path& file);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// A consistent, synced copy, to a file that does not exist.
  void copy_to(const std::filesystem::path& target) const;
  /// Frees the pages that killed readers were pinning.
  void forget_dead_readers() const;

 private:
  friend class Transaction;
  friend class Cursor;
  struct Close {
    void operator()(MDB_env* handle) const;
  };

  void check(int status, std::string_view action) const;

  std::filesystem::path file_;
  std::unique_ptr<MDB_env, Close> handle_;
};

/// Begins and ends on one thread. It is abandoned unless committed.
class Transaction {
 public:
  enum Mode { read, write };

  Transaction(const Environment& environment, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  /// A write transaction makes it if need be. An empty name is the file's main database.
  [[nodiscard]] std::optional<Database> open(const std::string& name);
  [[nodiscard]] std::size_t rows_in(Database database) const;
  void commit();

 private:
  friend class Cursor;

  const Environment& environment_;
  Mode mode_;
  MDB_txn* handle_ = nullptr;
  const char* outer_file_;
};

struct Pair {
  std::string_view key;
  std::string_view value;
};

/// Must go before its transaction commits. What it returns is unchecked, and points into the file.
class Cursor {
 public:
  Cursor(const Transaction& transaction, Database database);
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  /// At `key` or the next in that order; with an empty key, at the first.
  [[nodiscard]] std::optional<Pair> seek(std::string_view key, tables::Order order);
  [[nodiscard]] std::optional<Pair> next(tables::Order order);

  /// Returns where to write the value. `append` promises that the key is above all others.
  [[nodiscard]] char* put(std::string_view key, std::size_t value_bytes, bool append);
  void erase(std::string_view key);

 private:
  std::optional<Pair> move(int operation, std::string_view key);

  const Environment& environment_;
  MDB_cursor* handle_ = nullptr;
};

/// LMDB trusts its pages, so a damaged one can crash it. After this call such a crash names the
/// file and exits with status 1.
void report_crashes_as_damage();

}  // namespace store::lmdb
