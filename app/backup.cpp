#include "app/backup.hpp"

#include <limits>

#include "app/data_folder.hpp"
#include "app/schema.hpp"
#include "app/settings_copy.hpp"
#include "base/file.hpp"
#include "hsm/master_keys.hpp"
#include "store/folder.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;
using base::ErrorCode;

/// The copy is what gets checked, but it is then removed, and any fault in it is the original's.
tl::unexpected<base::Error> fail_at_original(base::Error error, const fs::path& copy,
                                             const fs::path& original) {
  if (error.field.starts_with(copy.string()))
    error.field.replace(0, copy.string().size(), original.string());
  return tl::unexpected(std::move(error));
}

base::Result<Verified> verify_copy(const fs::path& copy, const fs::path& original,
                                   const hsm::Settings* keys) {
  auto verified = verify_store(copy, keys);
  if (!verified) return fail_at_original(verified.error(), copy, original);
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
  if (!keys) return fail_at_original(keys.error(), folder, backup);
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

base::Result<Backup> write_backup(const fs::path& folder, const fs::path& target) {
  const bool is_seed = target == outgoing_seed_in(folder);
  if (!is_seed) {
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
  const auto left_out = store::copy(folder, target).and_then([&] {
    // Each node has settings of its own.
    return is_seed ? std::vector<base::Error>() : copy_settings(folder, target);
  });
  if (!left_out) return base::fail(left_out);
  const auto verified = verify_copy(target, folder, nullptr);
  if (!verified) return base::fail(verified);
  const store::Head& head = verified->head;
  const std::string manifest =
      fmt::format("# A Holdfast backup. The master key is not in it.\nbatch = {}\ntime = \"{}\"\n",
                  head.sequence, base::format_instant(head.time));
  return base::create_private_file(store::manifest_in(target), manifest).map([&] {
    (*draft)->keep();
    return Backup{head, *left_out, is_seed ? base::Result<>() : check_settings_in(target)};
  });
}

base::Result<Restored> restore_backup(const fs::path& backup, const fs::path& folder,
                                      const fs::path& master_key) {
  const auto last_batch = read_manifest(backup);
  if (!last_batch) return base::fail(last_batch);
  if (const auto placed = check_outside_stores(folder); !placed) return base::fail(placed);
  const auto draft = FolderDraft::open(folder, true);
  if (!draft) return base::fail(draft);
  const auto left_out =
      store::copy(backup, folder).and_then([&] { return copy_settings(backup, folder); });
  if (!left_out) return base::fail(left_out);
  auto restored = check_restored(backup, folder, master_key);
  if (!restored) return restored;
  restored->left_out = *left_out;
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
