#include "app/folder_commands.hpp"

#include <fmt/ostream.h>

#include <boost/json/serialize.hpp>

#include "app/backup.hpp"
#include "app/data_folder.hpp"
#include "app/schema.hpp"
#include "app/settings_copy.hpp"
#include "base/text.hpp"
#include "store/archive.hpp"

namespace app {
namespace {

namespace json = boost::json;

json::object to_json(const store::Head& head) {
  return {
      {"epoch", head.epoch}, {"batch", head.sequence}, {"time", base::format_instant(head.time)}};
}

ExitStatus print(const FolderOptions& options, const Streams& streams, const json::object& result,
                 std::string_view words) {
  streams.out << (options.json ? base::printable(serialize(result)) : words) << '\n';
  return ExitStatus::done;
}

void warn_if_in_memory(const Streams& streams, const std::filesystem::path& folder) {
  if (const auto warning = warning_if_in_memory(folder))
    fmt::print(streams.err, "holdfast: {}\n", *warning);
}

json::array tell_of_left_out(const Streams& streams, const std::vector<base::Error>& left_out) {
  json::array places;
  for (const base::Error& place : left_out) {
    fmt::print(streams.err, "holdfast: left out {}\n", base::printable(place.text()));
    places.emplace_back(place.field);
  }
  return places;
}

void tell_of_settings(const Streams& streams, const base::Result<>& settings, std::string_view when,
                      json::object& result) {
  if (settings) return;
  const std::string fault = base::printable(settings.error().text());
  result["settings_error"] = fault;
  fmt::print(streams.err, "holdfast: mend the settings before {}: {}\n", when, fault);
}

std::string words_on_archive(const store::Head& head, std::string_view fate) {
  if (head.checked_from == 1) return "";
  return fmt::format("\nThe archive, which has batches 1 to {}, {}.", head.checked_from - 1, fate);
}

}  // namespace

ExitStatus init(const InitOptions& options, const Streams& streams) {
  const auto config = initialize(options.folder, {}, options.master_key).and_then([&] {
    return load_config(options.folder);
  });
  if (!config) return report(streams, config.error());
  const std::string folder = options.folder.string();
  const std::string key = config->hsm.backend == hsm::Backend::pkcs11
                              ? "the token " + config->hsm.token
                              : config->hsm.key_file.string();
  return print(
      options, streams, {{"dir", folder}, {"master_key", key}},
      fmt::format("Made {0}.\n"
                  "Keep a copy of {1} somewhere safe: backups leave it out, and no card can be "
                  "found without it.\n"
                  "Start the switch with: holdfast serve --dir {0}",
                  folder, key));
}

ExitStatus verify(const VerifyOptions& options, const Streams& streams) {
  const auto verified = verify_store(options.folder, nullptr, options.archives);
  if (!verified) return report(streams, verified.error());
  const tables::Findings& findings = verified->findings;
  json::object result = to_json(verified->head);
  result["first_batch"] = verified->head.checked_from;
  result["accounts"] = verified->accounts;
  result["fault_count"] = findings.count();
  result["faults"] = json::array(findings.faults().begin(), findings.faults().end());
  if (findings.count() == 0) {
    return print(
        options, streams, result,
        fmt::format("The journal is whole up to batch {}, the state agrees with it, and the "
                    "books of {} accounts balance.{}",
                    verified->head.sequence, verified->accounts,
                    words_on_archive(verified->head, "was not read; name it with --archive")));
  }
  if (options.json) print(options, streams, result, "");
  for (const std::string& fault : findings.faults()) report(streams, {.message = fault});
  return report(streams, {.field = options.folder.string(),
                          .message = fmt::format("faults found: {}", findings.count())});
}

ExitStatus archive(const ArchiveOptions& options, const Streams& streams) {
  const auto moved =
      store::archive(options.folder, options.archive, std::make_unique<Schema>()->catalog);
  if (!moved) return report(streams, moved.error());
  warn_if_in_memory(streams, options.archive);
  const std::string place = options.archive.string();
  return print(
      options, streams,
      {{"archive", place},
       {"files", moved->files},
       {"bytes", moved->bytes},
       {"last_batch", moved->last_batch}},
      moved->files == 0
          ? "Nothing was moved: the last two files stay, and so do all since the last checkpoint."
          : fmt::format("Moved the journal up to batch {} to {}, and read it back: {} MiB.\n"
                        "Keep it: the state cannot be rebuilt without it.",
                        moved->last_batch, place, (moved->bytes + (1U << 19U)) >> 20U));
}

ExitStatus backup(const BackupOptions& options, const Streams& streams) {
  const auto written = write_backup(options.folder, options.backup);
  if (!written) return report(streams, written.error());
  const auto& [head, left_out, settings] = *written;
  warn_if_in_memory(streams, options.backup);
  json::object result = to_json(head);
  result["left_out"] = tell_of_left_out(streams, left_out);
  tell_of_settings(streams, settings, "you rely on this backup", result);
  result["backup"] = options.backup.string();
  result["includes_master_key"] = false;
  return print(options, streams, result,
               fmt::format("Backed up to {} and verified, up to batch {} of {}.\n"
                           "The master key is not in it. Keep a copy of that key apart from the "
                           "backups: a restore needs it.{}",
                           options.backup.string(), head.sequence, base::format_instant(head.time),
                           words_on_archive(head, "is not in it")));
}

ExitStatus restore(const RestoreOptions& options, const Streams& streams) {
  const auto restored = restore_backup(options.backup, options.folder, options.master_key);
  if (!restored) return report(streams, restored.error());
  const auto& [head, missing_key, in_token, left_out] = *restored;
  json::object result = to_json(head);
  result["dir"] = options.folder.string();
  result["left_out"] = tell_of_left_out(streams, left_out);
  result["master_key_checked"] = missing_key.empty();
  std::string words = fmt::format(
      "Restored and verified, up to batch {} of {}. Decisions after that are not in it.\n"
      "A new owner's token is in {}.",
      head.sequence, base::format_instant(head.time), (options.folder / token_file_name).string());
  if (!missing_key.empty()) {
    result["missing_file"] = missing_key.string();
    words += fmt::format("\nBefore serving, put {} at {}, with mode 0600.",
                         in_token ? "the token's PIN" : "the master key", missing_key.string());
  }
  tell_of_settings(streams, check_settings_in(options.folder), "serving", result);
  const auto settings = base::Section::load(options.folder / config_file_name);
  const bool is_node = settings && settings->has("cluster");
  result["needs_new_cluster_prefix"] = is_node;
  if (is_node)
    words += "\nIt founds a new cluster, so give [cluster] a new prefix, or remove that section.";
  return print(options, streams, result, words);
}

ExitStatus reset_token(const FolderOptions& options, const Streams& streams) {
  const auto issued = issue_owner_token(options.folder, "owner (reset)");
  if (!issued) return report(streams, issued.error());
  const std::string file = (options.folder / token_file_name).string();
  return print(
      options, streams, {{"token_file", file}},
      fmt::format("A new owner's token is in {}. Earlier tokens work until they are revoked.",
                  file));
}

}  // namespace app
