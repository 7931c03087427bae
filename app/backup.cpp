#include "app/backup.hpp"

#include <limits>

#include "app/data_folder.hpp"
#include "app/schema.hpp"
#include "base/file.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;
using base::ErrorCode;

constexpr std::string_view manifest_name = "backup.manifest";

base::Result<> copy_small_file(const fs::path& from, const fs::path& to) {
  return base::read_file(from, base::max_settings_bytes).and_then([&](const std::string& content) {
    return base::create_private_file(to, content);
  });
}

/// The store, with the settings and the dialects and profiles that lie beside them.
base::Result<> copy_contents(const fs::path& from, const fs::path& to) {
  if (auto copied = store::copy(from, to); !copied) return copied;
  for (const auto& entry : fs::directory_iterator(from)) {
    if (entry.path().extension() != ".toml" || !entry.is_regular_file()) continue;
    if (auto copied = copy_small_file(entry.path(), to / entry.path().filename()); !copied)
      return copied;
  }
  return {};
}

/// The copy is what gets checked, but any fault in it is the original's.
base::Result<store::Head> verify_copy(const fs::path& copy, const fs::path& original,
                                      const hsm::MasterKey* master) {
  auto verified = verify_store(copy, master);
  if (!verified) {
    std::string& place = verified.error().field;
    if (place.starts_with(copy.string())) place.replace(0, copy.string().size(), original.string());
    return base::fail(verified);
  }
  if (verified->findings.count() == 0) return verified->head;
  return base::fail(ErrorCode::damaged, original.string(), verified->findings.faults().front());
}

/// The last batch that the backup should have.
base::Result<std::uint64_t> read_manifest(const fs::path& backup) {
  const auto manifest = base::Section::load(backup / manifest_name);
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

/// Without reading the links, whose TLS files may not be there yet.
base::Result<fs::path> master_key_path(const fs::path& folder) {
  return base::Section::load(folder / config_file_name).map([&](const base::Section& file) {
    return file.table("store").path("master_key", folder).value_or(folder / master_key_file_name);
  });
}

base::Result<Restored> check_restored(const fs::path& backup, const fs::path& folder,
                                      const fs::path& given_key) {
  const auto key_place = master_key_path(folder);
  if (!key_place) return base::fail(key_place);
  const fs::path& key_file = given_key.empty() ? *key_place : given_key;
  if (given_key.empty() && !exists(key_file)) {
    return verify_copy(folder, backup, nullptr).map([&](auto head) {
      return Restored{head, key_file};
    });
  }
  const auto head = hsm::MasterKey::load(key_file).and_then(
      [&](const hsm::MasterKey& master) { return verify_copy(folder, backup, &master); });
  if (!head) return base::fail(head);
  const auto placed = exists(*key_place) ? base::Result<>() : copy_small_file(key_file, *key_place);
  return placed.map([&] { return Restored{*head, {}}; });
}

}  // namespace

base::Result<store::Head> write_backup(const fs::path& folder, const fs::path& target) {
  const auto draft = FolderDraft::open(target, true);
  if (!draft) return base::fail(draft);
  auto head =
      copy_contents(folder, target).and_then([&] { return verify_copy(target, folder, nullptr); });
  if (!head) return head;
  const std::string manifest =
      fmt::format("# A Holdfast backup. The master key is not in it.\nbatch = {}\ntime = \"{}\"\n",
                  head->sequence, base::format_instant(head->time));
  return base::create_private_file(target / manifest_name, manifest).map([&] {
    (*draft)->keep();
    return *head;
  });
}

base::Result<Restored> restore_backup(const fs::path& backup, const fs::path& folder,
                                      const fs::path& master_key) {
  const auto last_batch = read_manifest(backup);
  if (!last_batch) return base::fail(last_batch);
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
