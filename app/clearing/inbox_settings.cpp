#include "app/clearing/inbox_settings.hpp"

#include <fmt/core.h>

#include "base/csv_text.hpp"
#include "base/file.hpp"

namespace app {

InboxSettings read_inbox_settings(const base::Section& section,
                                  const std::filesystem::path& data_folder,
                                  const std::filesystem::path& master_key) {
  using namespace std::chrono_literals;
  InboxSettings settings{.folder = section.path("inbox", data_folder).value_or(""),
                         .mapping = section.path("mapping", data_folder).value_or(""),
                         .allow_test = section.boolean("allow_test").value_or(false)};
  settings.quiet_time = section.duration("quiet_time", 10ms, 24h).value_or(settings.quiet_time);
  settings.patience = section.duration("patience", 10ms, 720h).value_or(settings.patience);
  for (const char* name : {"format", "encoding", "framing", "counting"}) {
    const auto value = section.text(name);
    if (!value) continue;
    const auto set = settings.reading.set(name, *value);
    if (!set) section.refuse(name, "is not valid: " + set.error().message);
  }
  for (const auto& in_use : {data_folder, data_folder / "journal", data_folder / "state",
                             master_key.parent_path(), settings.mapping.parent_path()}) {
    if (std::error_code absent; std::filesystem::equivalent(settings.folder, in_use, absent)) {
      section.refuse("inbox", "must be a folder of its own, since every file in it is taken away");
    }
  }
  return settings;
}

base::Result<std::string> load_clearing_mapping(const std::filesystem::path& file) {
  const auto bytes = base::read_file(file, base::max_settings_bytes);
  if (!bytes) return base::fail(bytes);
  const auto text = base::decode_text(*bytes);
  if (!text) return base::fail(base::ErrorCode::invalid_format, file.string(), text.error().cause);
  if (text->utf8.size() > max_clearing_mapping_bytes) {
    return base::fail(base::ErrorCode::limit_exceeded, file.string(),
                      fmt::format("a mapping has at most {} bytes", max_clearing_mapping_bytes));
  }
  return clearing::check_mapping(text->utf8, file.string()).map([&] {
    return std::string(text->utf8);
  });
}

}  // namespace app
