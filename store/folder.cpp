#include "store/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "store/journal.hpp"

namespace store {

void expect_store_in(const std::filesystem::path& folder) {
  if (is_directory(journal_in(folder))) return;
  throw Failure{
      {base::ErrorCode::not_found, folder.string(), "there is no journal in this folder"}};
}

bool is_a_store(const std::filesystem::path& path) {
  std::error_code unreadable;
  return is_directory(journal_in(path), unreadable) &&
         is_directory(state_in(path).parent_path(), unreadable);
}

bool is_in_a_store(const std::filesystem::path& path) {
  // Twice, since a link can come after a `..` that cancels a missing folder.
  for (auto place = weakly_canonical(weakly_canonical(absolute(path))); place.has_relative_path();
       place = place.parent_path()) {
    if (is_a_store(place)) return true;
  }
  return false;
}

void expect_no_backup(const std::filesystem::path& folder) {
  if (!exists(manifest_in(folder))) return;
  throw Failure{{base::ErrorCode::conflict, folder.string(),
                 "this is a backup, which must not change; use `holdfast restore` first"}};
}

base::Descriptor lock_folder(const std::filesystem::path& folder) {
  expect_no_backup(folder);
  const auto file = folder / "lock";
  base::Descriptor lock(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) or_throw(base::file_error(file, "open it"));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) or_throw(base::file_error(file, "lock it"));
  throw Failure{{base::ErrorCode::conflict, folder.string(),
                 "another holdfast process is using this folder"}};
}

void expect_journal_to_reach(const Positions& state, const BatchHeader& next,
                             const std::filesystem::path& folder) {
  const std::uint64_t reached = state.latest();
  if (reached < next.sequence) return;
  throw_damaged(journal_in(folder),
                fmt::format("it ends with batch {}, but the state has batch {}; {}",
                            next.sequence - 1, reached, lost_end_advice));
}

}  // namespace store
