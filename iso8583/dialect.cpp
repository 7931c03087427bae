#include "iso8583/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "iso8583/builtin_files.hpp"
#include "iso8583/tlv.hpp"
#include "iso8583/wire.hpp"

namespace iso8583 {
namespace {

constexpr std::uint64_t max_positions = 999;

std::string_view stem(std::string_view file_name) {
  return file_name.substr(0, file_name.rfind('.'));
}

bool is_letter_or_digit(char c) {
  return base::is_digit(c) || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

}  // namespace

std::optional<std::uint32_t> Layout::key_of(std::string_view name) const {
  if (kind == LayoutKind::ber_tlv) return parse_tag(name);
  if (kind == LayoutKind::tlv) {
    if (name.size() != tag_size || !std::ranges::all_of(name, is_letter_or_digit)) return {};
    return static_cast<std::uint32_t>(wire::read_big_endian(name));
  }
  const std::uint64_t number = base::parse_digits(name).value_or(0);
  const std::uint64_t last = kind == LayoutKind::bitmap ? bitmap.length * 8ULL : max_positions;
  if (number == 0 || number > last) return {};
  return static_cast<std::uint32_t>(number);
}

std::string Layout::name_of(std::uint32_t key) const {
  if (kind == LayoutKind::ber_tlv) return format_tag(key);
  if (kind != LayoutKind::tlv) return std::to_string(key);
  std::string tag(tag_size, '\0');
  wire::write_big_endian(key, tag_size, tag.data());
  return tag;
}

const FieldSpec* Layout::find(std::uint32_t key) const {
  const auto found = subfields.find(key);
  return found == subfields.end() ? nullptr : &found->second;
}

std::vector<std::string_view> builtin_dialect_names() {
  std::vector<std::string_view> names;
  for (const base::EmbeddedFile& file : builtin_files()) names.push_back(stem(file.name));
  return names;
}

std::optional<std::string_view> builtin_dialect_text(std::string_view name) {
  const std::string wanted = base::to_lower(name);
  for (const base::EmbeddedFile& file : builtin_files()) {
    if (stem(file.name) == wanted) return file.content;
  }
  return std::nullopt;
}

base::Result<DialectSource> read_dialect_source(std::string_view name_or_path,
                                                const std::filesystem::path& base_folder) {
  if (const auto text = builtin_dialect_text(name_or_path)) {
    return DialectSource{base::to_lower(name_or_path), std::string(*text)};
  }
  const std::filesystem::path path = base_folder / name_or_path;
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable) && !unreadable) {
    return base::fail(base::ErrorCode::not_found, path.string(),
                      fmt::format("no such dialect file, and the built-in dialects are {}",
                                  fmt::join(builtin_dialect_names(), ", ")));
  }
  auto text = base::read_file(path, max_dialect_file_bytes);
  if (!text) return base::fail(text);
  return DialectSource{path.string(), *std::move(text)};
}

base::Result<Dialect> load_dialect(std::string_view name_or_path,
                                   const std::filesystem::path& base_folder) {
  const auto source = read_dialect_source(name_or_path, base_folder);
  if (!source) return base::fail(source);
  return parse_dialect(source->toml, source->name);
}

}  // namespace iso8583
