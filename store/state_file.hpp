#pragma once

#include <algorithm>
#include <array>

#include "store/batch.hpp"
#include "store/run.hpp"
#include "tables/catalog.hpp"

// Everything here throws Failure.
namespace store {

/// A batch of the journal.
struct Position {
  std::uint64_t sequence = 0;
  Sha256 hash{};

  static auto fields(auto& self) { return std::tie(self.sequence, self.hash); }
};

/// The state has every change up to these, and perhaps some later ones. That does no harm, since a
/// change is a row's whole new value.
struct Positions {
  Position resident;
  Position cached;
  Position logs;

  [[nodiscard]] Position& of(tables::Residency residency) {
    if (residency == tables::Residency::log) return logs;
    return residency == tables::Residency::cached ? cached : resident;
  }
  [[nodiscard]] std::uint64_t earliest() const {
    return std::min({resident.sequence, cached.sequence, logs.sequence});
  }
  [[nodiscard]] std::uint64_t latest() const {
    return std::max({resident.sequence, cached.sequence, logs.sequence});
  }

  static auto fields(auto& self) { return std::tie(self.resident, self.cached, self.logs); }
};

template <class T>
using ByTable = std::array<T, 256>;

/// The tables on disk, in one LMDB file. Each value ends with a checksum of table, key and value.
class StateFile {
 public:
  /// To write, it makes the file if there is none.
  StateFile(const std::filesystem::path& file, const tables::Catalog& catalog, lmdb::Access access);

  [[nodiscard]] const lmdb::Environment& environment() const { return environment_; }
  /// Null for a table that this release does not know.
  [[nodiscard]] const tables::Spec* spec(tables::TableNumber table) const { return specs_[table]; }

  /// The file as of one commit, and over it runs that are not in it yet.
  class Snapshot final : public tables::Reader {
   public:
    explicit Snapshot(const StateFile& file);

    void overlay(ByTable<Runs> runs) { runs_ = std::make_unique<ByTable<Runs>>(std::move(runs)); }
    [[nodiscard]] Positions positions() const;

    [[nodiscard]] std::string_view get(tables::TableNumber table,
                                       std::string_view key) const override;
    void scan(tables::TableNumber table, std::string_view from, tables::Order order,
              Visit visit) const override;

   private:
    [[nodiscard]] std::span<const std::shared_ptr<const Run>> runs_of(
        tables::TableNumber table) const;
    [[nodiscard]] std::optional<lmdb::Pair> checked(tables::TableNumber table,
                                                    std::optional<lmdb::Pair> stored) const;

    const StateFile& file_;
    lmdb::Transaction transaction_;
    std::unique_ptr<ByTable<Runs>> runs_;
  };

  /// One commit, kept small: a large sync would stall the journal's.
  class Slice {
   public:
    explicit Slice(StateFile& file);

    /// Writes from `changes` until they end, and then returns true, or until the slice is full.
    [[nodiscard]] bool write(tables::TableNumber table, Merge& changes);
    void write(const Positions& positions);
    void commit() { transaction_.commit(); }

   private:
    StateFile& file_;
    lmdb::Transaction transaction_;
    std::size_t dirty_bytes_ = 0;
  };

 private:
  lmdb::Environment environment_;
  ByTable<const tables::Spec*> specs_{};
  ByTable<std::optional<lmdb::Database>> databases_;
};

}  // namespace store
