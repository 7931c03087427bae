#include "app/iso_text.hpp"

#include <fmt/core.h>

#include <boost/json.hpp>

#include "base/text.hpp"

namespace app {
namespace {

namespace json = boost::json;

tl::unexpected<LineError> bad_input(std::size_t offset, std::string_view cause) {
  return tl::unexpected(LineError{"input", offset, "bad-input", std::string(cause)});
}

tl::unexpected<LineError> bad_value(int field, std::string_view cause) {
  return tl::unexpected(
      LineError{std::to_string(field), 0, "bad-input", fmt::format("field {}: {}", field, cause)});
}

/// `utf8` is valid, as the JSON parser has checked it.
std::optional<std::string> latin1_from_utf8(std::string_view utf8) {
  std::string latin1;
  for (std::size_t at = 0; at < utf8.size(); ++at) {
    unsigned code = static_cast<unsigned char>(utf8[at]);
    if (code > 0xC3) return std::nullopt;
    if (code >= 0x80) code = code << 6U | (static_cast<unsigned char>(utf8[++at]) & 0x3FU);
    latin1 += static_cast<char>(code);
  }
  return latin1;
}

json::value value_to_json(const iso8583::Format& format, std::string_view value) {
  if (format.type == iso8583::FieldType::binary) return json::string(base::to_hex(value));
  if (is_code_page(format.encoding)) return json::string(base::latin1_to_utf8(value));
  if (base::is_utf8(value)) return json::string(value);
  return json::object{{"hex", base::to_hex(value)}};
}

LineResult<std::string> value_from_json(int field, const iso8583::Format& format,
                                        const json::value& value) {
  const json::value* const hex =
      value.is_object() ? value.get_object().if_contains("hex") : nullptr;
  const json::string* const text = (hex != nullptr ? *hex : value).if_string();
  if (text == nullptr) return bad_value(field, "the value must be a string, in quotes");
  if (hex != nullptr || format.type == iso8583::FieldType::binary) {
    auto bytes = bytes_from_hex(*text);
    if (!bytes) return bad_value(field, "the value must be pairs of hex digits");
    return bytes;
  }
  if (!is_code_page(format.encoding)) return std::string(*text);
  auto latin1 = latin1_from_utf8(*text);
  if (!latin1) return bad_value(field, "it has a character that its code page lacks");
  return std::move(*latin1);
}

LineResult<> read_fields(const iso8583::Dialect& dialect, const json::object& fields,
                         iso8583::Message& message) {
  for (const auto& [key, value] : fields) {
    const std::uint64_t number = base::parse_digits(key).value_or(0);
    if (number < iso8583::first_field || number > iso8583::last_field) {
      return bad_input(0, "each key of \"fields\" must be a number from 2 to 128");
    }
    const auto field = static_cast<int>(number);
    if (message.has(field)) return bad_value(field, "it is given twice");
    const auto bytes = value_from_json(field, dialect.fields.at(number).format, value);
    if (!bytes) return base::fail(bytes);
    message.set(field, *bytes);
  }
  return {};
}

}  // namespace

LineError LineError::of(const iso8583::Fault& fault) {
  return {fault.field_name(), fault.offset, std::string(name_of(fault.kind)), fault.text()};
}

std::string LineError::json() const {
  const json::object error{
      {"field", field}, {"offset", offset}, {"kind", kind}, {"message", message}};
  return json::serialize(json::object{{"error", error}});
}

LineResult<std::string> bytes_from_hex(std::string_view line) {
  std::string bytes;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (base::trim(line.substr(at, 1)).empty()) continue;
    const auto byte = base::from_hex(line.substr(at, 2));
    if (!byte) {
      return bad_input(at, fmt::format("column {} does not start a pair of hex digits", at + 1));
    }
    bytes += *byte;
    ++at;
  }
  return bytes;
}

LineResult<iso8583::Message> message_from_json(const iso8583::Dialect& dialect,
                                               std::string_view line) {
  json::error_code error;
  json::parser parser;
  const std::size_t parsed = parser.write(line.data(), line.size(), error);
  if (error) {
    return bad_input(parsed, fmt::format("not JSON at column {}: {}", parsed + 1, error.message()));
  }
  const json::value document = parser.release();
  const json::value* const mti = document.find_pointer("/mti", error);
  const json::value* const fields = document.find_pointer("/fields", error);
  if (mti == nullptr || !mti->is_string() || fields == nullptr || !fields->is_object()) {
    return bad_input(0, R"(a message looks like {"mti":"0800","fields":{"11":"000001"}})");
  }
  iso8583::Message message;
  message.set_mti(mti->get_string());
  const auto read = read_fields(dialect, fields->get_object(), message);
  if (!read) return base::fail(read);
  return message;
}

std::string message_to_json(const iso8583::Dialect& dialect, const iso8583::Message& message,
                            iso8583::Masking masking) {
  json::object fields;
  json::object subfields;
  if (masking == iso8583::Masking::revealed) {
    for (const int field : message.fields()) {
      const iso8583::Format& format = dialect.fields.at(static_cast<std::size_t>(field)).format;
      fields[std::to_string(field)] = value_to_json(format, message.get(field));
    }
  } else {
    for (const iso8583::DisplayRow& row : describe(dialect, message, masking)) {
      if (row.path != "mti") (row.depth == 0 ? fields : subfields).emplace(row.path, row.value);
    }
  }
  json::object document{{"mti", message.mti()}, {"fields", std::move(fields)}};
  if (!subfields.empty()) document["subfields"] = std::move(subfields);
  return json::serialize(document);
}

}  // namespace app
