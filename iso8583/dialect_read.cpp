#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "iso8583/dialect_draft.hpp"

namespace iso8583::draft {
namespace {

constexpr std::size_t max_prefix_digits = 6;
constexpr std::uint64_t max_field_length = 999'999;
/// toml++ follows dotted keys by recursion, and limits only the nesting of brackets.
constexpr std::ptrdiff_t max_dots_in_line = 256;

template <class T>
struct Choice {
  std::string_view name;
  T value;
};

constexpr auto encodings = std::to_array<Choice<Encoding>>({
    {"ascii", Encoding::ascii},
    {"bcd", Encoding::bcd},
    {"ebcdic-037", Encoding::ebcdic_037},
    {"ebcdic-500", Encoding::ebcdic_500},
    {"ebcdic-1047", Encoding::ebcdic_1047},
    {"binary", Encoding::binary},
    {"hex", Encoding::hex},
    {"ebcdic-hex", Encoding::ebcdic_hex},
});
constexpr auto digit_encodings = std::span(encodings).first<5>();
constexpr auto prefix_encodings = std::span(encodings).first<6>();
constexpr auto byte_encodings = std::span(encodings).last<3>();

constexpr auto types = std::to_array<Choice<FieldType>>({{"n", FieldType::numeric},
                                                         {"z", FieldType::track},
                                                         {"t", FieldType::text},
                                                         {"x", FieldType::signed_amount},
                                                         {"b", FieldType::binary}});
constexpr auto pad_sides = std::to_array<Choice<Side>>(
    {{"left", Side::left}, {"right", Side::right}, {"none", Side::none}});
constexpr auto nibble_sides = std::span(pad_sides).first<2>();
constexpr auto counts_bytes =
    std::to_array<Choice<bool>>({{"digits", false}, {"characters", false}, {"bytes", true}});
constexpr auto separators = std::to_array<Choice<char>>({{"=", '='}, {"D", 'D'}});
constexpr auto layouts =
    std::to_array<Choice<std::optional<LayoutKind>>>({{"positions", LayoutKind::positions},
                                                      {"tlv", LayoutKind::tlv},
                                                      {"bitmap", LayoutKind::bitmap},
                                                      {"ber-tlv", LayoutKind::ber_tlv},
                                                      {"none", std::nullopt}});

template <class Choices>
auto find_choice(const Choices& choices, std::string_view name) -> decltype(choices.data()) {
  for (const auto& choice : choices) {
    if (base::to_lower(choice.name) == base::to_lower(name)) return &choice;
  }
  return nullptr;
}

std::optional<Shape> parse_shape(std::string_view written) {
  const std::string lower = base::to_lower(base::trim(written));
  const std::size_t prefix_digits = lower.find_first_not_of('l');
  if (prefix_digits > max_prefix_digits) return std::nullopt;
  const std::string_view rest = base::trim(std::string_view(lower).substr(prefix_digits));
  const auto* const type = find_choice(types, rest.substr(0, 1));
  if (type == nullptr) return std::nullopt;
  const std::uint64_t length = base::parse_digits(rest.substr(1)).value_or(0);
  if (length == 0 || length > max_field_length) return std::nullopt;
  return Shape{type->value, static_cast<std::uint8_t>(prefix_digits),
               static_cast<std::uint32_t>(length)};
}

/// One key of a file with its value. Each `read` stores the value, or says what was expected.
class Setting {
 public:
  Setting(std::string_view file, const toml::node& node) : file_(file), node_(&node) {}

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[nodiscard]] std::string_view text() const { return node_->value_or(std::string_view()); }
  [[nodiscard]] std::string place() const {
    return fmt::format("{}:{}", file_, node_->source().begin.line);
  }

  [[nodiscard]] tl::unexpected<base::Error> fail(std::string_view cause) const {
    return base::fail(base::ErrorCode::invalid_value, place(),
                      fmt::format("{} {}", base::printable(path_), cause));
  }

  [[nodiscard]] Setting child(std::string_view key, const toml::node& node) const {
    Setting setting(file_, node);
    setting.key_ = key;
    setting.path_ = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
    return setting;
  }

  template <class Read>
  base::Result<> read_each(Read read) const {
    if (!node_->is_table()) return fail("must be a table");
    for (const auto& [key, node] : *node_->as_table()) {
      if (auto done = read(child(key.str(), node)); !done) return done;
    }
    return {};
  }

  template <class Choices, class T>
  base::Result<> read_choice(const Choices& choices, T& target) const {
    if (const auto* const choice = find_choice(choices, text())) {
      target = choice->value;
      return {};
    }
    std::vector<std::string_view> names;
    names.reserve(choices.size());
    for (const auto& choice : choices) names.push_back(choice.name);
    return fail(fmt::format("must be one of \"{}\"", fmt::join(names, "\", \"")));
  }

  base::Result<> read_number(int least, int most, std::optional<std::size_t>& target) const {
    const std::int64_t number = node_->value_exact<std::int64_t>().value_or(-1);
    if (number < least || number > most) {
      return fail(fmt::format("must be a number from {} to {}", least, most));
    }
    target = static_cast<std::size_t>(number);
    return {};
  }

  template <class T>
  base::Result<> read_exact(std::string_view expected, T& target) const {
    const auto value = node_->value_exact<T>();
    if (!value) return fail(fmt::format("must be {}", expected));
    target = *value;
    return {};
  }

 private:
  std::string_view file_;
  const toml::node* node_;
  std::string_view key_;
  std::string path_;
};

base::Result<> read_wire_option(const Setting& setting, WireOptions& wire) {
  const std::string_view key = setting.key();
  const std::string_view text = setting.text();
  if (key == "encoding") return setting.read_choice(encodings, wire.encoding);
  if (key == "prefix_encoding") return setting.read_choice(prefix_encodings, wire.prefix_encoding);
  if (key == "prefix_counts") return setting.read_choice(counts_bytes, wire.prefix_counts_bytes);
  if (key == "pad_side") return setting.read_choice(pad_sides, wire.pad_side);
  if (key == "nibble_side") return setting.read_choice(nibble_sides, wire.nibble_side);
  if (key == "separator") return setting.read_choice(separators, wire.separator);
  if (key == "pad") {
    if (text.size() != 1) return setting.fail("must be one ASCII character, in quotes");
    wire.pad = text.front();
    return {};
  }
  if (key == "nibble") {
    const auto byte = base::from_hex(fmt::format("0{}", text));
    if (!byte || byte->size() != 1) return setting.fail("must be one hex digit, in quotes");
    wire.nibble = static_cast<std::uint8_t>(byte->front());
    return {};
  }
  return setting.fail("is not a known key");
}

base::Result<> read_shape(const Setting& setting, Field& field) {
  field.shape = parse_shape(setting.text());
  if (field.shape) return {};
  return setting.fail(
      "must be a format such as \"n6\" or \"LLL t999\": up to six Ls, one of the types n, z, t, x "
      "and b, and a length from 1 to 999999");
}

base::Result<> read_secrecy(const Setting& setting, Field& field) {
  if (const auto secret = setting.node().value_exact<bool>()) {
    field.secrecy = *secret ? Secrecy::secret : Secrecy::clear;
  } else if (base::to_lower(setting.text()) == "pan") {
    field.secrecy = Secrecy::card_number;
  } else {
    return setting.fail("must be true, false or \"pan\"");
  }
  return {};
}

base::Result<> read_fields(const Setting& table, std::vector<Field>& fields, std::size_t depth);

base::Result<> read_field_option(const Setting& setting, Field& field, std::size_t depth) {
  const std::string_view key = setting.key();
  if (key == "name") return setting.read_exact("text", field.name);
  if (key == "format") return read_shape(setting, field);
  if (key == "secret") return read_secrecy(setting, field);
  if (key == "layout") return setting.read_choice(layouts, field.layout);
  if (key == "skip") return setting.read_number(0, 99, field.skip);
  if (key == "tag_size") return setting.read_number(1, 4, field.tag_size);
  if (key == "length_size") return setting.read_number(1, 6, field.length_size);
  if (key == "bitmap_bytes") return setting.read_number(1, 8, field.bitmap_bytes);
  if (key == "bitmap_encoding") return setting.read_choice(byte_encodings, field.bitmap_encoding);
  if (key == "subfields") return read_fields(setting, field.subfields, depth + 1);
  return read_wire_option(setting, field.wire);
}

base::Result<> read_fields(const Setting& table, std::vector<Field>& fields, std::size_t depth) {
  if (depth > max_subfield_depth) {
    return table.fail(fmt::format("nests subfields more than {} deep", max_subfield_depth));
  }
  // Keys are unique within a file, so only those of the extended dialect can be met again.
  auto inherited = std::ssize(fields);
  return table.read_each([&](const Setting& entry) -> base::Result<> {
    std::string_view key = entry.key();
    while (depth == 0 && key.size() > 1 && key.front() == '0') key.remove_prefix(1);
    Field field{.key = std::string(key)};
    const auto inherited_end = fields.begin() + inherited;
    if (const auto old = std::ranges::find(fields.begin(), inherited_end, key, &Field::key);
        old != inherited_end) {
      field = std::move(*old);
      fields.erase(old);
      --inherited;
    }
    if (entry.node().value_exact<bool>() == false) return {};
    field.place = entry.place();
    Field& added = fields.emplace_back(std::move(field));
    if (entry.node().is_string()) return read_shape(entry, added);
    if (!entry.node().is_table()) return entry.fail("must be a format, a table or false");
    return entry.read_each(
        [&](const Setting& option) { return read_field_option(option, added, depth); });
  });
}

base::Result<> read_defaults(const Setting& entry, File& file) {
  const auto* const type = find_choice(types, entry.key());
  if (type == nullptr && entry.key() != "variable_n") {
    return entry.fail("is not one of n, variable_n, z, t, x and b");
  }
  WireOptions& wire = type != nullptr ? file.defaults[type->value] : file.variable_numeric_defaults;
  return entry.read_each([&](const Setting& option) { return read_wire_option(option, wire); });
}

base::Result<> read_top_level(const Setting& setting, File& file) {
  const std::string_view key = setting.key();
  if (key == "extends") return {};
  if (key == "fields") return read_fields(setting, file.fields, 0);
  if (key == "mti_encoding") return setting.read_choice(digit_encodings, file.mti_encoding);
  if (key == "bitmap_encoding") return setting.read_choice(byte_encodings, file.bitmap_encoding);
  if (key == "prefix_encoding") return setting.read_choice(prefix_encodings, file.prefix_encoding);
  if (key == "always_secondary_bitmap") {
    return setting.read_exact("true or false", file.always_secondary_bitmap);
  }
  if (key == "defaults") {
    return setting.read_each([&](const Setting& entry) { return read_defaults(entry, file); });
  }
  if (key != "edition") return setting.fail("is not a known key");
  const std::int64_t year = setting.node().value_exact<std::int64_t>().value_or(0);
  if (year != 1987 && year != 1993) return setting.fail("must be the number 1987 or 1993");
  file.edition = year == 1987 ? Edition::iso1987 : Edition::iso1993;
  return {};
}

base::Result<File> read_extended(const Setting& extends) {
  if (const auto text = builtin_dialect_text(extends.text())) return read(*text, extends.text());
  return extends.fail(fmt::format("must be one of the built-in dialects: {}",
                                  fmt::join(builtin_dialect_names(), ", ")));
}

base::Result<toml::table> parse_toml(std::string_view text, std::string_view file_name) {
  const auto refuse = [&](std::size_t line, std::string_view cause) {
    return base::fail(base::ErrorCode::invalid_format, fmt::format("{}:{}", file_name, line),
                      base::printable(cause));
  };
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return refuse(1, "the file is in UTF-16; save it as UTF-8");
  }
  std::size_t line = 1;
  std::ptrdiff_t dots = 0;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    dots = c == '\n' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > max_dots_in_line) {
      return refuse(line, fmt::format("the line has more than {} dots", max_dots_in_line));
    }
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    return refuse(error.source().begin.line, error.description());
  }
}

}  // namespace

base::Result<File> read(std::string_view toml, std::string_view file_name) {
  const auto table = parse_toml(toml, file_name);
  if (!table) return base::fail(table);
  const Setting root(file_name, *table);
  const toml::node* const extends = table->get("extends");
  auto file = extends != nullptr ? read_extended(root.child("extends", *extends)) : File();
  if (!file) return file;
  const auto done =
      root.read_each([&](const Setting& setting) { return read_top_level(setting, *file); });
  if (!done) return base::fail(done);
  return file;
}

}  // namespace iso8583::draft
