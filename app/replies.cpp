#include "app/replies.hpp"

#include <boost/json/parse.hpp>

namespace app {
namespace {

namespace json = boost::json;
using base::ErrorCode;

ErrorCode code_named(std::string_view name) {
  constexpr std::pair<std::string_view, ErrorCode> codes[] = {
      {"REQUIRED", ErrorCode::required},
      {"INVALID_FORMAT", ErrorCode::invalid_format},
      {"LIMIT_EXCEEDED", ErrorCode::limit_exceeded},
      {"INSUFFICIENT_FUNDS", ErrorCode::insufficient_funds},
      {"NOT_FOUND", ErrorCode::not_found},
      {"CONFLICT", ErrorCode::conflict},
      {"UNAVAILABLE", ErrorCode::unavailable},
      {"INTERNAL", ErrorCode::io},
  };
  for (const auto& [known, code] : codes) {
    if (known == name) return code;
  }
  return ErrorCode::invalid_value;
}

}  // namespace

std::optional<json::object> parse_object(std::string_view text) {
  json::error_code malformed;
  json::value value = json::parse(text, malformed);
  if (malformed || !value.is_object()) return std::nullopt;
  return std::move(value.get_object());
}

base::Error not_json() {
  return {base::ErrorCode::unavailable, "", "the server's answer is not JSON"};
}

std::string_view text_in(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  if (member == nullptr || !member->is_string()) return {};
  return member->get_string();
}

std::uint64_t count_in(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  json::error_code unfit;
  return member != nullptr ? member->to_number<std::uint64_t>(unfit) : 0;
}

std::int64_t amount_in(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  return member != nullptr && member->is_int64() ? member->get_int64() : 0;
}

bool is_set(const json::object& object, std::string_view name) {
  const json::value* member = object.if_contains(name);
  return member != nullptr && *member == true;
}

const json::object& object_in(const json::object& parent, std::string_view name) {
  static const json::object none;
  const json::value* value = parent.if_contains(name);
  return value != nullptr && value->is_object() ? value->get_object() : none;
}

std::vector<json::object> objects_in(const json::object& parent, std::string_view name) {
  std::vector<json::object> objects;
  const json::value* list = parent.if_contains(name);
  if (list == nullptr || !list->is_array()) return objects;
  for (const json::value& item : list->get_array()) {
    if (item.is_object()) objects.push_back(item.get_object());
  }
  return objects;
}

std::string text_at(const json::value& reply, std::string_view pointer) {
  json::error_code absent;
  const json::value* found = reply.find_pointer(pointer, absent);
  return std::string(found != nullptr && found->is_string() ? found->get_string() : "");
}

std::optional<base::Error> error_in(const json::object& reply) {
  const json::value* errors = reply.if_contains("errors");
  if (errors == nullptr || !errors->is_array()) return std::nullopt;
  std::optional<base::Error> first;
  for (const json::value& item : errors->get_array()) {
    if (!item.is_object()) continue;
    const json::object& fault = item.get_object();
    const base::Error error{code_named(text_in(fault, "code")),
                            std::string(text_in(fault, "field")),
                            std::string(text_in(fault, "message"))};
    if (first) first->message += "; " + error.text();
    if (!first) first = error;
  }
  return first;
}

}  // namespace app
