#include "store/state_file.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.hpp"
#include "base/text.hpp"

namespace store {
namespace {

using tables::Order;
using tables::TableNumber;

constexpr tables::Spec positions_spec{0, "positions"};
constexpr std::string_view positions_key = "journal";

using Checksum = std::array<char, 4>;

Checksum checksum(TableNumber table, lmdb::Pair row) {
  const XXH64_hash_t seed = XXH3_64bits_withSeed(row.key.data(), row.key.size(), table);
  const XXH64_hash_t hash = XXH3_64bits(row.value.data(), row.value.size()) ^ seed;
  return {static_cast<char>(hash), static_cast<char>(hash >> 8U), static_cast<char>(hash >> 16U),
          static_cast<char>(hash >> 24U)};
}

/// Returns where the row went.
const char* put(lmdb::Cursor& cursor, TableNumber table, lmdb::Pair row, bool append) {
  const Checksum sum = checksum(table, row);
  char* const place = cursor.put(row.key, row.value.size() + sum.size(), append);
  std::ranges::copy(sum, std::ranges::copy(row.value, place).out);
  return place;
}

std::filesystem::path existing(const std::filesystem::path& file, lmdb::Access access) {
  if (exists(file)) return file;
  if (access != lmdb::Access::write) {
    throw Failure{{base::ErrorCode::not_found, file.string(),
                   "it is missing; `serve` rebuilds it from the journal"}};
  }
  create_directories(file.parent_path());
  lmdb::Environment::create(file);
  return file;
}

}  // namespace

StateFile::StateFile(const std::filesystem::path& file, const tables::Catalog& catalog,
                     lmdb::Access access)
    : environment_(existing(file, access), access) {
  specs_[positions_spec.number] = &positions_spec;
  for (const tables::AnyTable* table : catalog.tables())
    specs_[table->spec().number] = &table->spec();

  const auto open_all = [&](lmdb::Transaction::Mode mode) {
    lmdb::Transaction transaction(environment_, mode);
    std::size_t opened = 0;
    for (const tables::Spec* spec : specs_) {
      if (spec == nullptr) continue;
      databases_[spec->number] = transaction.open(fmt::format("table{}", spec->number));
      opened += databases_[spec->number] ? 1U : 0U;
    }
    // A damaged name would otherwise make its table look new and empty.
    if (transaction.rows_in(transaction.open("").value_or(0)) != opened) {
      throw_damaged(file, "it has a table that only a later release knows, or a name is damaged");
    }
    transaction.commit();
  };
  open_all(access == lmdb::Access::write ? lmdb::Transaction::write : lmdb::Transaction::read);
}

StateFile::Snapshot::Snapshot(const StateFile& file)
    : file_(file), transaction_(file.environment_, lmdb::Transaction::read) {}

Positions StateFile::Snapshot::positions() const {
  const std::string_view stored = get(positions_spec.number, positions_key);
  return stored.empty() ? Positions{} : tables::from_bytes<Positions>(stored);
}

std::span<const std::shared_ptr<const Run>> StateFile::Snapshot::runs_of(TableNumber table) const {
  if (!runs_) return {};
  return (*runs_)[table];
}

std::optional<lmdb::Pair> StateFile::Snapshot::checked(TableNumber table,
                                                       std::optional<lmdb::Pair> stored) const {
  if (!stored) return std::nullopt;
  const std::size_t size = stored->value.size() - std::min(stored->value.size(), sizeof(Checksum));
  const lmdb::Pair row{stored->key, stored->value.substr(0, size)};
  if (size == 0 || !std::ranges::equal(checksum(table, row), stored->value.substr(size))) {
    throw_damaged(file_.environment_.file(),
                  fmt::format("table {}, key {}: its checksum is wrong", file_.specs_[table]->name,
                              base::to_hex(row.key.substr(0, 9))));
  }
  return row;
}

std::string_view StateFile::Snapshot::get(TableNumber table, std::string_view key) const {
  const auto runs = runs_of(table);
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    const std::size_t place = (*run)->lower_bound(key);
    if (place < (*run)->size() && (*run)->at(place).key == key) return (*run)->at(place).value;
  }
  const auto database = file_.databases_[table];
  if (!database) return {};
  lmdb::Cursor cursor(transaction_, *database);
  const auto found = checked(table, cursor.seek(key, Order::ascending));
  if (found && found->key == key) return found->value;
  // A damaged key would pass for an absent row, so check the neighbour on the other side too.
  static_cast<void>(checked(table, cursor.seek(key, Order::descending)));
  return {};
}

void StateFile::Snapshot::scan(TableNumber table, std::string_view from, Order order,
                               Visit visit) const {
  Merge changes(runs_of(table), from, order);
  std::optional<lmdb::Pair> change = changes.next();
  const auto visit_changes_before = [&](const lmdb::Pair* row) {
    for (; change; change = changes.next()) {
      const bool before = row == nullptr || (order == Order::ascending ? change->key < row->key
                                                                       : change->key > row->key);
      if (!before) break;
      if (!change->value.empty() && !visit(change->key, change->value)) return false;
    }
    return true;
  };

  if (const auto database = file_.databases_[table]) {
    lmdb::Cursor cursor(transaction_, *database);
    std::size_t rows = 0;
    for (auto row = checked(table, cursor.seek(from, order)); row;
         row = checked(table, cursor.next(order)), ++rows) {
      if (!visit_changes_before(&*row)) return;
      const bool superseded = change && change->key == row->key;
      if (!superseded && !visit(row->key, row->value)) return;
    }
    if (from.empty() && rows != transaction_.rows_in(*database)) {
      throw_damaged(file_.environment_.file(),
                    fmt::format("table {} has lost rows", file_.specs_[table]->name));
    }
  }
  visit_changes_before(nullptr);
}

StateFile::Slice::Slice(StateFile& file)
    : file_(file), transaction_(file.environment_, lmdb::Transaction::write) {}

[[gnu::flatten]] bool StateFile::Slice::write(TableNumber table, Merge& changes) {
  constexpr std::size_t slice_bytes = std::size_t{2} << 20U;
  constexpr std::size_t page_bytes = 4096;
  lmdb::Cursor cursor(transaction_, file_.databases_[table].value_or(0));
  const auto last = cursor.seek("", Order::descending);
  const std::string last_key(last ? last->key : "");
  std::uintptr_t last_place = 0;
  while (dirty_bytes_ < slice_bytes) {
    const auto change = changes.next();
    if (!change) return true;
    if (change->value.empty()) {
      cursor.erase(change->key);
      dirty_bytes_ += page_bytes / 8;
      continue;
    }
    // A row that lands far from the one before it has dirtied another page.
    const auto place =
        reinterpret_cast<std::uintptr_t>(put(cursor, table, *change, change->key > last_key));
    const bool near = std::max(place, last_place) - std::min(place, last_place) < page_bytes;
    dirty_bytes_ += near ? change->value.size() : std::max(page_bytes, change->value.size());
    last_place = place;
  }
  return false;
}

void StateFile::Slice::write(const Positions& positions) {
  lmdb::Cursor cursor(transaction_, file_.databases_[positions_spec.number].value_or(0));
  put(cursor, positions_spec.number, {positions_key, tables::to_bytes(positions)}, false);
}

}  // namespace store
