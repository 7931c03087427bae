#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace base {

inline constexpr std::size_t max_settings_bytes = std::size_t{1} << 20U;

/// A table of a TOML file, read strictly. Ask for every key that you know, then call `check`:
///
///     port = section.integer("port", 1, 65535).value_or(8080);
///     if (auto checked = section.check(); !checked) return base::fail(checked);
///
/// A getter gives nothing for a key that is absent or whose value is bad, and the file remembers
/// the first bad value. Errors have "file:line" for their place, and name the key but never its
/// value. Copies share the file, and are for one thread at a time.
class Section {
 public:
  /// Both take UTF-8 or UTF-16, with or without a byte order mark, and either line ending.
  [[nodiscard]] static Result<Section> load(const std::filesystem::path& file);
  [[nodiscard]] static Result<Section> parse(std::string_view bytes, std::string file_name);

  /// These three do not count as asking for a key.
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key, std::int64_t least,
                                                    std::int64_t most) const;
  /// Text such as "250ms", "4s", "1.5s", "10m", "2h" or "7d".
  [[nodiscard]] std::optional<std::chrono::milliseconds> duration(
      std::string_view key, std::chrono::milliseconds least, std::chrono::milliseconds most) const;
  /// A path that is not absolute starts from `folder`.
  [[nodiscard]] std::optional<std::filesystem::path> path(
      std::string_view key, const std::filesystem::path& folder) const;
  /// Both take a list, or one value for a list of one.
  [[nodiscard]] std::optional<std::vector<std::string>> texts(std::string_view key) const;
  [[nodiscard]] std::optional<std::vector<std::int64_t>> integers(std::string_view key,
                                                                  std::int64_t least,
                                                                  std::int64_t most) const;

  /// Passes the text to `parser`, which returns a Result, and refuses the key with its error.
  template <class Parser>
  [[nodiscard]] auto parsed(std::string_view key, Parser parser) const {
    std::optional<typename std::invoke_result_t<Parser, std::string>::value_type> value;
    if (const auto written = text(key)) {
      auto result = parser(*written);
      if (result) return value = *std::move(result);
      refuse(key, "is not valid: " + result.error().text());
    }
    return value;
  }

  /// Empty if the key is absent, so that all within it takes its default.
  [[nodiscard]] Section table(std::string_view key) const;
  /// The tables written [[key]].
  [[nodiscard]] std::vector<Section> tables(std::string_view key) const;

  /// Records a bad value. `cause` follows the key's name: "must be a URL".
  void refuse(std::string_view key, std::string_view cause) const;
  /// Records that an absent key is needed.
  void require(std::string_view key, std::string_view cause = "is required") const;

  /// The file's first bad value; else a key in or under this table that nobody asked for; else the
  /// first key that was required. So a misspelt key is reported as such, not as a missing one.
  [[nodiscard]] Result<> check() const;

 private:
  struct File;
  struct Node;

  Section(std::shared_ptr<File> file, const Node* table, std::string name);
  [[nodiscard]] const Node* ask(std::string_view key) const;
  template <class T>
  [[nodiscard]] std::optional<T> scalar(std::string_view key, std::string_view expected) const;
  template <class T>
  [[nodiscard]] std::optional<std::vector<T>> list(std::string_view key,
                                                   std::string_view expected) const;
  [[nodiscard]] std::string name_of(std::string_view key) const;
  [[nodiscard]] Error error(ErrorCode code, std::string_view key, std::string_view cause) const;
  [[nodiscard]] Result<> check_keys() const;

  std::shared_ptr<File> file_;
  const Node* table_;
  std::string name_;  ///< Such as "link.tls".
};

}  // namespace base
