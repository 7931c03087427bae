#include "base/settings.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <variant>

#include "base/csv_text.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace base {

struct Section::Node {
  enum class Shape { value, table, list };

  explicit Node(const toml::node& node, std::string_view name = {})
      : key(name), line(node.source().begin.line) {
    if (const auto* table = node.as_table()) {
      shape = Shape::table;
      for (const auto& [child_key, child] : *table) children.emplace_back(child, child_key.str());
    } else if (const auto* list = node.as_array()) {
      shape = Shape::list;
      for (const auto& child : *list) children.emplace_back(child);
    } else if (const auto* text = node.as_string()) {
      value = text->get();
    } else if (const auto* number = node.as_integer()) {
      value = number->get();
    } else if (const auto* truth = node.as_boolean()) {
      value = truth->get();
    }
  }

  /// A table's children are in the order of their keys.
  [[nodiscard]] const Node* find(std::string_view name) const {
    const auto found = std::ranges::lower_bound(children, name, {}, &Node::key);
    return found != children.end() && found->key == name ? &*found : nullptr;
  }

  std::string key;
  std::size_t line;
  Shape shape = Shape::value;
  std::variant<std::monostate, std::string, std::int64_t, bool> value;
  std::vector<Node> children;
  mutable bool asked = false;
};

struct Section::File {
  std::string name;
  Node root;
  Node empty{toml::table()};
  std::optional<Error> bad_value;
  std::optional<Error> missing;
};

namespace {

using std::chrono::milliseconds;

/// toml++ follows dotted keys by recursion, and limits only the nesting of brackets.
constexpr std::size_t max_dots_in_line = 512;

struct Unit {
  std::string_view suffix;
  std::int64_t ms;
};
constexpr std::array<Unit, 5> units{
    {{"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"s", 1'000}, {"ms", 1}}};

std::optional<milliseconds> parse_duration(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string suffix = to_lower(trim(text.substr(end)));
  const auto* unit = std::ranges::find(units, suffix, &Unit::suffix);
  std::string digits(text.substr(0, end));
  std::int64_t divisor = 1;
  if (unit == units.end() || digits.size() > 10) return std::nullopt;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    for (std::size_t i = point; i < digits.size(); ++i) divisor *= 10;
  }
  const auto count = parse_digits(digits);
  if (!count) return std::nullopt;
  const std::int64_t scaled = static_cast<std::int64_t>(*count) * unit->ms;
  return scaled % divisor == 0 ? std::optional(milliseconds(scaled / divisor)) : std::nullopt;
}

std::string format_duration(milliseconds duration) {
  const auto* unit = std::ranges::find_if(
      units, [&](const Unit& candidate) { return duration.count() % candidate.ms == 0; });
  if (duration.count() == 0) return "0s";
  return fmt::format("{}{}", duration.count() / unit->ms, unit->suffix);
}

std::optional<std::size_t> find_dotted_line(std::string_view text) {
  std::size_t line = 1;
  std::size_t in_line = 0;
  for (const char c : text) {
    if (c == '\n') {
      ++line;
      in_line = 0;
    } else if (c == '.' && ++in_line > max_dots_in_line) {
      return line;
    }
  }
  return std::nullopt;
}

}  // namespace

Section::Section(std::shared_ptr<File> file, const Node* table, std::string name)
    : file_(std::move(file)), table_(table), name_(std::move(name)) {}

Result<Section> Section::load(const std::filesystem::path& file) {
  const auto bytes = read_file(file, max_settings_bytes);
  if (!bytes) return fail(bytes);
  return parse(*bytes, file.string());
}

Result<Section> Section::parse(std::string_view bytes, std::string file_name) {
  const auto malformed = [&](std::size_t line, std::string_view cause) {
    return fail(ErrorCode::invalid_format, fmt::format("{}:{}", file_name, line), printable(cause));
  };
  const auto text = decode_text(bytes);
  if (!text) return malformed(text.error().line, "the file is not text in UTF-8 or UTF-16");
  if (const auto line = find_dotted_line(text->utf8)) {
    return malformed(*line, fmt::format("the line has more than {} dots", max_dots_in_line));
  }
  try {
    Node root(toml::parse(text->utf8));
    const auto file = std::make_shared<File>(File{std::move(file_name), std::move(root)});
    return Section(file, &file->root, "");
  } catch (const toml::parse_error& error) {
    return malformed(error.source().begin.line, error.description());
  }
}

bool Section::has(std::string_view key) const { return table_->find(key) != nullptr; }

bool Section::has_table(std::string_view key) const {
  const Node* node = table_->find(key);
  return node != nullptr && node->shape == Node::Shape::table;
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> keys;
  keys.reserve(table_->children.size());
  for (const Node& child : table_->children) keys.push_back(child.key);
  return keys;
}

const Section::Node* Section::ask(std::string_view key) const {
  const Node* node = table_->find(key);
  if (node != nullptr) node->asked = true;
  return node;
}

template <class T>
std::optional<T> Section::scalar(std::string_view key, std::string_view expected) const {
  const Node* node = ask(key);
  if (node == nullptr) return std::nullopt;
  if (const T* value = std::get_if<T>(&node->value)) return *value;
  refuse(key, expected);
  return std::nullopt;
}

template <class T>
std::optional<std::vector<T>> Section::list(std::string_view key, std::string_view expected) const {
  const Node* node = ask(key);
  if (node == nullptr) return std::nullopt;
  if (const T* value = std::get_if<T>(&node->value)) return std::vector<T>{*value};
  std::vector<T> values;
  for (const Node& child : node->children) {
    if (const T* value = std::get_if<T>(&child.value)) values.push_back(*value);
  }
  if (node->shape == Node::Shape::list && values.size() == node->children.size()) return values;
  refuse(key, expected);
  return std::nullopt;
}

std::optional<std::string> Section::text(std::string_view key) const {
  return scalar<std::string>(key, "must be text in quotes");
}

std::optional<bool> Section::boolean(std::string_view key) const {
  return scalar<bool>(key, "must be true or false");
}

std::optional<std::int64_t> Section::integer(std::string_view key, std::int64_t least,
                                             std::int64_t most) const {
  const std::string expected = fmt::format("must be a whole number from {} to {}", least, most);
  const auto number = scalar<std::int64_t>(key, expected);
  if (!number || (*number >= least && *number <= most)) return number;
  refuse(key, expected);
  return std::nullopt;
}

std::optional<milliseconds> Section::duration(std::string_view key, milliseconds least,
                                              milliseconds most) const {
  const std::string expected =
      fmt::format(R"(must be a time from "{}" to "{}", in quotes and with ms, s, m, h or d)",
                  format_duration(least), format_duration(most));
  const auto written = scalar<std::string>(key, expected);
  if (!written) return std::nullopt;
  const auto duration = parse_duration(trim(*written));
  if (duration && *duration >= least && *duration <= most) return duration;
  refuse(key, expected);
  return std::nullopt;
}

std::optional<std::filesystem::path> Section::path(std::string_view key,
                                                   const std::filesystem::path& folder) const {
  const auto written = text(key);
  if (!written) return std::nullopt;
  if (!written->empty() && written->find('\0') == std::string::npos) return folder / *written;
  refuse(key, "must be a path");
  return std::nullopt;
}

std::optional<std::vector<std::string>> Section::texts(std::string_view key) const {
  return list<std::string>(key, "must be a list of texts in quotes");
}

std::optional<std::vector<std::int64_t>> Section::integers(std::string_view key, std::int64_t least,
                                                           std::int64_t most) const {
  const std::string expected = fmt::format("must be a list of numbers from {} to {}", least, most);
  auto numbers = list<std::int64_t>(key, expected);
  const auto fits = [&](std::int64_t number) { return number >= least && number <= most; };
  if (!numbers || std::ranges::all_of(*numbers, fits)) return numbers;
  refuse(key, expected);
  return std::nullopt;
}

Section Section::table(std::string_view key) const {
  if (ask(key) != nullptr && !has_table(key)) refuse(key, "must be a table");
  return {file_, has_table(key) ? table_->find(key) : &file_->empty, name_of(key)};
}

std::vector<Section> Section::tables(std::string_view key) const {
  std::vector<Section> sections;
  const Node* node = ask(key);
  if (node == nullptr) return sections;
  for (const Node& child : node->children) {
    if (child.shape == Node::Shape::table) sections.push_back({file_, &child, name_of(key)});
  }
  if (node->shape == Node::Shape::list && sections.size() == node->children.size()) return sections;
  refuse(key, fmt::format("must be written [[{}]]", printable(name_of(key))));
  return {};
}

std::string Section::name_of(std::string_view key) const {
  return name_.empty() ? std::string(key) : fmt::format("{}.{}", name_, key);
}

Error Section::error(ErrorCode code, std::string_view key, std::string_view cause) const {
  const Node* node = table_->find(key);
  const std::size_t line = (node != nullptr ? node : table_)->line;
  return {code, line == 0 ? file_->name : fmt::format("{}:{}", file_->name, line),
          fmt::format("{} {}", printable(name_of(key)), cause)};
}

void Section::refuse(std::string_view key, std::string_view cause) const {
  if (!file_->bad_value) file_->bad_value = error(ErrorCode::invalid_value, key, cause);
}

void Section::require(std::string_view key, std::string_view cause) const {
  if (!has(key) && !file_->missing) file_->missing = error(ErrorCode::required, key, cause);
}

Result<> Section::check_keys() const {
  for (const Node& child : table_->children) {
    const bool element = table_->shape == Node::Shape::list;
    if (!element && !child.asked) {
      return tl::unexpected(error(ErrorCode::invalid_value, child.key, "is not a known setting"));
    }
    if (child.children.empty()) continue;
    const Section inner(file_, &child, element ? name_ : name_of(child.key));
    if (auto checked = inner.check_keys(); !checked) return checked;
  }
  return {};
}

Result<> Section::check() const {
  const File& file = *file_;
  if (file.bad_value) return tl::unexpected(*file.bad_value);
  if (auto checked = check_keys(); !checked) return checked;
  if (file.missing) return tl::unexpected(*file.missing);
  return {};
}

}  // namespace base
