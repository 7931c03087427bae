#include "switch/mac.hpp"

#include "base/id.hpp"

namespace switching {
namespace {

constexpr int first_mac_field = 64;
constexpr int second_mac_field = 128;

int last_field_of(const iso8583::Message& message) {
  int last = 0;
  for (const int field : message.fields()) last = field;
  return last;
}

const iso8583::Format& format_of(const iso8583::Dialect& dialect, int field) {
  return dialect.fields[static_cast<std::size_t>(field)].format;
}

base::Result<hsm::MacAlgorithm> parse_mac_algorithm(std::string_view name) {
  if (name == "retail") return hsm::MacAlgorithm::retail;
  if (name == "retail_padded") return hsm::MacAlgorithm::retail_padded;
  if (name == "cmac") return hsm::MacAlgorithm::cmac;
  return base::fail(base::ErrorCode::invalid_value, "", "must be retail, retail_padded or cmac");
}

}  // namespace

MacSettings read_mac_form(const base::Section& section, std::string_view algorithm_key,
                          std::string_view bytes_key, const iso8583::Dialect& dialect) {
  MacSettings settings;
  settings.scheme.algorithm =
      section.parsed(algorithm_key, parse_mac_algorithm).value_or(hsm::MacAlgorithm::retail);
  settings.bytes = static_cast<std::size_t>(section.integer(bytes_key, 4, 8).value_or(8));
  for (const int field : {first_mac_field, second_mac_field}) {
    const iso8583::Format& format = format_of(dialect, field);
    if (format.type != iso8583::FieldType::binary || format.prefix_digits != 0 ||
        format.length < settings.bytes) {
      section.refuse(section.has("key") ? "key" : bytes_key,
                     "needs the dialect's fields 64 and 128 to be binary, of a fixed size "
                     "that holds the MAC");
    }
  }
  return settings;
}

MacSettings read_mac_settings(const base::Section& section, const iso8583::Dialect& dialect) {
  section.require("key");
  const std::string key = section.text("key").value_or("");
  if (section.has("key") && !base::is_slug(key)) section.refuse("key", base::slug_rule);
  MacSettings settings = read_mac_form(section, "algorithm", "bytes", dialect);
  settings.scheme.key = std::string_view(key);
  settings.on_key_exchange = section.boolean("on_key_exchange").value_or(true);
  return settings;
}

std::optional<MacParts> find_mac(const MacSettings& settings, const iso8583::Dialect& dialect,
                                 const iso8583::Message& message, std::string_view bytes) {
  const int field = last_field_of(message);
  if (field != first_mac_field && field != second_mac_field) return std::nullopt;
  const iso8583::Format& format = format_of(dialect, field);
  const std::size_t on_wire = std::size_t{format.length} * (is_hex(format.encoding) ? 2 : 1);
  return MacParts{bytes.substr(0, bytes.size() - on_wire),
                  message.get(field).substr(0, settings.bytes)};
}

void set_mac(const MacSettings& settings, const iso8583::Dialect& dialect, std::string_view mac,
             iso8583::Message& message) {
  const bool has_second_bitmap =
      dialect.always_secondary_bitmap || last_field_of(message) > first_mac_field;
  const int field = has_second_bitmap ? second_mac_field : first_mac_field;
  std::string value(mac.substr(0, settings.bytes));
  value.resize(format_of(dialect, field).length, '\0');
  message.set(field, value);
}

void clear_mac(iso8583::Message& message) {
  message.clear(first_mac_field);
  message.clear(second_mac_field);
}

}  // namespace switching
