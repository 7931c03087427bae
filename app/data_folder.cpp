#include "app/data_folder.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdlib>

#include "admin-api/tokens.hpp"
#include "app/schema.hpp"
#include "base/file.hpp"
#include "base/listing.hpp"
#include "base/text.hpp"
#include "hsm/master_keys.hpp"
#include "store/folder.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;
using base::ErrorCode;

/// Runs one step on a stopped store, which also makes a token and saves it.
base::Result<> commit_with_token(
    const fs::path& folder, std::string_view name,
    const std::function<base::Result<>(Schema&, tables::Step&)>& also) {
  const auto schema = std::make_unique<Schema>();
  const auto store = store::Store::open({.folder = folder}, schema->catalog);
  if (!store) return base::fail(store);
  const auto secret = (*store)->attempt([&](tables::Step& step) {
    return also(*schema, step).map([&] {
      return admin_api::add_owner_token(schema->api, name, step);
    });
  });
  if (!secret) return base::fail(secret);
  std::error_code absent;
  fs::remove(folder / token_file_name, absent);
  return base::create_private_file(folder / token_file_name, *secret + "\n");
}

base::Result<> create_store(const fs::path& folder, const hsm::MasterKey& master) {
  return store::Store::create(folder).and_then([&] {
    return commit_with_token(folder, "owner", [&](Schema& schema, tables::Step& step) {
      return hsm::Keyring::generate(schema.keys, master, step).and_then([&] {
        return issuing::create_defaults(schema.issuing, step);
      });
    });
  });
}

/// Only one level down, since a folder can hold any amount, and some of it closed to us.
base::Result<> check_holds_no_store(const fs::path& folder) {
  const auto entries = base::list_folder(folder);
  if (!entries) return base::fail(entries);
  for (const fs::directory_entry& entry : *entries) {
    if (store::is_a_store(entry) && !entry.is_symlink()) {
      return base::fail(ErrorCode::conflict, entry.path().string(),
                        "this data folder or backup would lie inside the new one; name another");
    }
  }
  return {};
}

}  // namespace

base::Result<> check_outside_stores(const fs::path& target) {
  bool is_inside = false;
  auto checked = store::guarded([&] { is_inside = store::is_in_a_store(target / ".."); });
  if (!is_inside) return checked;
  return base::fail(ErrorCode::conflict, target.string(),
                    "this is inside a data folder or a backup; name a folder outside");
}

base::Result<std::unique_ptr<FolderDraft>> FolderDraft::open(const fs::path& folder,
                                                             bool must_be_empty) {
  if (folder.empty()) return base::fail(ErrorCode::required, "", "the folder's name is empty");
  std::unique_ptr<FolderDraft> draft(new FolderDraft);
  std::error_code error;
  fs::path place;
  for (const fs::path& part : folder) {
    place /= part;
    if (fs::create_directory(place, error)) draft->made_.insert(draft->made_.begin(), place);
    if (error == std::errc::file_exists)
      return base::fail(ErrorCode::conflict, place.string(), "this is not a folder");
    if (error) break;
  }
  for (const fs::path& made : draft->made_) {
    if (!error && equivalent(made, folder, error)) permissions(made, fs::perms::owner_all, error);
  }
  if (error) {
    return base::fail(ErrorCode::io, folder.string(),
                      "cannot make this folder: " + error.message());
  }
  const auto entries = base::list_folder(folder);
  if (!entries) return base::fail(entries);
  const auto counts = [](const fs::path& entry) { return entry.filename() != "lost+found"; };
  if (must_be_empty && std::ranges::any_of(*entries, counts)) {
    return base::fail(ErrorCode::conflict, folder.string(),
                      "this folder must be empty, or not exist");
  }
  draft->folder_ = folder;
  draft->there_before_.assign(entries->begin(), entries->end());
  return draft;
}

FolderDraft::~FolderDraft() {
  if (kept_) return;
  std::error_code ignored;
  if (const auto entries = base::list_folder(folder_)) {
    for (const fs::path& entry : *entries) {
      if (std::ranges::find(there_before_, entry) == there_before_.end())
        fs::remove_all(entry, ignored);
    }
  }
  for (const fs::path& made : made_) fs::remove(made, ignored);
}

base::Result<> initialize(const fs::path& folder, Ports ports, const fs::path& master_key) {
  if (store::exists_in(folder)) {
    return base::fail(ErrorCode::conflict, folder.string(), "this is a data folder already");
  }
  if (auto placed = check_outside_stores(folder); !placed) return placed;
  const auto draft = FolderDraft::open(folder, false);
  if (!draft) return base::fail(draft);
  if (auto apart = check_holds_no_store(folder); !apart) return apart;
  const fs::path settings = folder / config_file_name;
  const fs::path key_elsewhere = master_key.empty() ? master_key : absolute(master_key);
  if (!exists(settings)) {
    auto written = base::create_private_file(settings, initial_config(ports, key_elsewhere));
    if (!written) return written;
  }
  const auto config = load_config(folder);
  if (!config) return base::fail(config);
  const fs::path& key = config->hsm.key_file;
  if (!master_key.empty() && weakly_canonical(absolute(key)) != weakly_canonical(key_elsewhere)) {
    return base::fail(ErrorCode::conflict, settings.string(),
                      "it names another master key than --master-key");
  }
  return hsm::first_master(config->hsm)
      .and_then([&](const hsm::MasterKey& master) { return create_store(folder, master); })
      .map([&] { (*draft)->keep(); });
}

base::Result<> issue_owner_token(const fs::path& folder, std::string_view name) {
  return commit_with_token(folder, name, [](Schema&, tables::Step&) { return base::Result<>(); });
}

std::optional<std::string> warning_if_in_memory(const fs::path& folder) {
  struct statfs found{};
  if (::statfs(folder.c_str(), &found) != 0 ||
      (found.f_type != TMPFS_MAGIC && found.f_type != RAMFS_MAGIC)) {
    return std::nullopt;
  }
  return folder.string() + " is on a file system in memory: a restart of the machine loses it all";
}

base::Result<ApiClient> connect_to_server(const fs::path& folder, TokenFrom source) {
  const auto config = load_config(folder);
  if (!config) return base::fail(config);
  const char* const given = source == TokenFrom::file ? nullptr : ::secure_getenv("HOLDFAST_TOKEN");
  const auto token = given != nullptr && *given != '\0'
                         ? base::Result<std::string>(given)
                         : base::read_file(folder / token_file_name, 4096);
  if (!token) {
    return base::fail(token.error().code, token.error().field,
                      token.error().message + "; or give a token in HOLDFAST_TOKEN");
  }
  return ApiClient::create(
      {config->client_url, std::string(base::trim(*token)), config->client_tls});
}

}  // namespace app
