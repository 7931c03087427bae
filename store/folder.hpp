#pragma once

#include <filesystem>

#include "base/file.hpp"
#include "store/state.hpp"

// Where a store keeps what. Everything here throws Failure.
namespace store {

[[nodiscard]] inline std::filesystem::path journal_in(const std::filesystem::path& folder) {
  return folder / "journal";
}
[[nodiscard]] inline std::filesystem::path state_in(const std::filesystem::path& folder) {
  return folder / "state" / "state.mdb";
}
/// Only a finished backup has one.
[[nodiscard]] inline std::filesystem::path manifest_in(const std::filesystem::path& folder) {
  return folder / "backup.manifest";
}

void expect_store_in(const std::filesystem::path& folder);
/// Whether this is a data folder or a backup, as far as we may look into it.
[[nodiscard]] bool is_a_store(const std::filesystem::path& path);
/// Whether it is one, or lies in one. It need not exist.
[[nodiscard]] bool is_in_a_store(const std::filesystem::path& path);

/// Before any change to a folder.
void expect_no_backup(const std::filesystem::path& folder);
/// The right to write, until the descriptor closes or the process dies. A backup never gives it.
[[nodiscard]] base::Descriptor lock_folder(const std::filesystem::path& folder);

/// A state that is ahead of its journal means that the journal has lost its end.
void expect_journal_to_reach(const Positions& state, const BatchHeader& next,
                             const std::filesystem::path& folder);

}  // namespace store
