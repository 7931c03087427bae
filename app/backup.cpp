#include "app/backup.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "app/data_folder.hpp"
#include "app/schema.hpp"
#include "base/file.hpp"
#include "base/listing.hpp"
#include "hsm/master_keys.hpp"
#include "store/folder.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;
using base::ErrorCode;

base::Result<> copy_small_file(const fs::path& from, const fs::path& to) {
  return base::read_file(from, base::max_settings_bytes).and_then([&](const std::string& content) {
    return base::create_private_file(to, content);
  });
}

/// These can be large, or closed to us, and hold no settings.
bool is_kept_by_others(const fs::path& name) {
  constexpr std::array<std::string_view, 5> names{"journal", "state", "search", "vault",
                                                  "lost+found"};
  return std::ranges::count(names, name.native()) != 0;
}

/// The settings, and any dialects, profiles and mappings, also in subfolders and linked ones.
/// `way` has the real paths of the folders that led here, since a link can lead back to one.
void copy_toml_files(const fs::path& from, const fs::path& to, std::vector<fs::path> way = {}) {
  const fs::path real = weakly_canonical(from);
  if (std::ranges::count(way, real) != 0) return;
  way.push_back(real);
  const auto entries = base::list_folder_if_there(from);
  if (!entries) throw store::Failure{entries.error()};
  for (const fs::path& path : *entries) {
    if (way.size() == 1 && is_kept_by_others(path.filename())) continue;
    if (path.extension() == ".toml" && is_regular_file(path)) {
      if (create_directories(to)) store::or_throw(base::sync_path(to.parent_path()));
      store::or_throw(copy_small_file(path, to / path.filename()));
    } else if (is_directory(path) && !store::is_a_store(path)) {
      copy_toml_files(path, to / path.filename(), way);
    }
  }
}

base::Result<> copy_contents(const fs::path& from, const fs::path& to) {
  return store::copy(from, to).and_then(
      [&] { return store::guarded([&] { copy_toml_files(from, to); }); });
}

/// The copy is what gets checked, but any fault in it is the original's.
base::Result<Verified> verify_copy(const fs::path& copy, const fs::path& original,
                                   const hsm::Settings* keys) {
  auto verified = verify_store(copy, keys);
  if (!verified) {
    std::string& place = verified.error().field;
    if (place.starts_with(copy.string())) place.replace(0, copy.string().size(), original.string());
    return base::fail(verified);
  }
  if (verified->findings.count() == 0) return verified;
  return base::fail(ErrorCode::damaged, original.string(), verified->findings.faults().front());
}

/// The last batch that the backup should have.
base::Result<std::uint64_t> read_manifest(const fs::path& backup) {
  const auto manifest = base::Section::load(store::manifest_in(backup));
  if (!manifest && manifest.error().code == ErrorCode::not_found) {
    return base::fail(ErrorCode::not_found, backup.string(),
                      "this is not a finished backup: it has no backup.manifest");
  }
  if (!manifest) return base::fail(manifest);
  manifest->require("batch");
  const auto batch = manifest->integer("batch", 1, std::numeric_limits<std::int64_t>::max());
  static_cast<void>(manifest->text("time"));
  return manifest->check().map([&] { return static_cast<std::uint64_t>(batch.value_or(0)); });
}

base::Result<Restored> check_restored(const fs::path& backup, const fs::path& folder,
                                      const fs::path& given_key) {
  auto keys = load_hsm_settings(folder);
  if (!keys) return base::fail(keys);
  const fs::path key_place = keys->key_file;
  if (!given_key.empty()) keys->key_file = given_key;
  const auto verified = verify_copy(folder, backup, &*keys);
  if (!verified) return base::fail(verified);
  const bool in_token = verified->master.backend == hsm::Backend::pkcs11;
  const fs::path needed = in_token ? keys->pin_file : hsm::master_file(*keys, verified->master.key);
  if (given_key.empty() && !needed.empty() && !exists(needed))
    return Restored{verified->head, needed, in_token};
  if (!verified->key_fits) return base::fail(verified->key_fits);
  const auto placed =
      in_token || exists(key_place) ? base::Result<>() : copy_small_file(needed, key_place);
  return placed.map([&] { return Restored{verified->head, {}, in_token}; });
}

}  // namespace

base::Result<store::Head> write_backup(const fs::path& folder, const fs::path& target) {
  if (target != outgoing_seed_in(folder)) {
    if (const auto placed = check_outside_stores(target); !placed) return base::fail(placed);
  }
  std::error_code unreadable;
  const auto has = [&](const fs::path& file) { return fs::exists(file, unreadable); };
  if (store::exists_in(target) && !has(store::manifest_in(target)) && !has(target / "lock")) {
    return base::fail(
        ErrorCode::conflict, target.string(),
        "this looks like a backup that was cut short; remove it, or name another folder");
  }
  const auto draft = FolderDraft::open(target, true);
  if (!draft) return base::fail(draft);
  auto head = copy_contents(folder, target)
                  .and_then([&] { return verify_copy(target, folder, nullptr); })
                  .map([](const Verified& verified) { return verified.head; });
  if (!head) return head;
  const std::string manifest =
      fmt::format("# A Holdfast backup. The master key is not in it.\nbatch = {}\ntime = \"{}\"\n",
                  head->sequence, base::format_instant(head->time));
  return base::create_private_file(store::manifest_in(target), manifest).map([&] {
    (*draft)->keep();
    return *head;
  });
}

base::Result<Restored> restore_backup(const fs::path& backup, const fs::path& folder,
                                      const fs::path& master_key) {
  const auto last_batch = read_manifest(backup);
  if (!last_batch) return base::fail(last_batch);
  if (const auto placed = check_outside_stores(folder); !placed) return base::fail(placed);
  const auto draft = FolderDraft::open(folder, true);
  if (!draft) return base::fail(draft);
  auto restored = copy_contents(backup, folder).and_then([&] {
    return check_restored(backup, folder, master_key);
  });
  if (!restored) return restored;
  if (restored->head.sequence != *last_batch) {
    return base::fail(ErrorCode::damaged, backup.string(),
                      fmt::format("its journal ends with batch {}, but its manifest says {}",
                                  restored->head.sequence, *last_batch));
  }
  return store::begin_epoch(folder, restored->head, base::wall_clock())
      .and_then([&] { return issue_owner_token(folder, "owner (restore)"); })
      .map([&] {
        (*draft)->keep();
        return *restored;
      });
}

}  // namespace app
