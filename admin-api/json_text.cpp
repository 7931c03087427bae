#include "admin-api/json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>

#include "base/text.hpp"

namespace admin_api {
namespace {

using boost::json::error_code;
using Text = boost::json::string_view;

/// Builds the document from the parser's events. Boost's own builder keeps the last of two equal
/// keys, where a proxy before us may have checked the first.
class Builder {
 public:
  static constexpr std::size_t max_array_size = JsonArray::max_size();
  static constexpr std::size_t max_object_size = JsonObject::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();
  static constexpr std::size_t max_key_size = max_string_size;

  bool on_object_begin(error_code& error) { return open(JsonObject(), error); }
  bool on_array_begin(error_code& error) { return open(JsonArray(), error); }
  bool on_object_end(std::size_t, error_code&) { return close(); }
  bool on_array_end(std::size_t, error_code&) { return close(); }

  bool on_key_part(Text part, std::size_t, error_code&) { return gather(part); }
  bool on_key(Text last, std::size_t, error_code& error) {
    Level& level = open_.back();
    level.key = gathered(last);
    if (!level.value.get_object().contains(level.key)) return true;
    return stop("is given twice", "DUPLICATE_FIELD", error);
  }

  bool on_string_part(Text part, std::size_t, error_code&) { return gather(part); }
  bool on_string(Text last, std::size_t, error_code&) { return add(Json(gathered(last))); }
  bool on_int64(std::int64_t number, Text, error_code&) { return add(number); }
  bool on_uint64(std::uint64_t number, Text, error_code&) { return add(number); }
  bool on_double(double number, Text, error_code&) { return add(number); }
  bool on_bool(bool truth, error_code&) { return add(truth); }
  bool on_null(error_code&) { return add(nullptr); }

  static bool on_document_begin(error_code&) { return true; }
  static bool on_document_end(error_code&) { return true; }
  static bool on_number_part(Text, error_code&) { return true; }
  static bool on_comment_part(Text, error_code&) { return true; }
  static bool on_comment(Text, error_code&) { return true; }

  Json document;
  Fault fault;  ///< Has a code if the builder stopped the parser.

 private:
  struct Level {
    Json value;
    std::string key;
  };

  bool open(Json empty, error_code& error) {
    if (open_.size() == max_json_depth) {
      return stop(fmt::format("is nested more than {} deep", max_json_depth), "LIMIT_EXCEEDED",
                  error);
    }
    open_.push_back({std::move(empty)});
    return true;
  }

  bool close() {
    Json whole = std::move(open_.back().value);
    open_.pop_back();
    return add(std::move(whole));
  }

  bool add(Json value) {
    if (open_.empty()) {
      document = std::move(value);
    } else if (JsonArray* items = open_.back().value.if_array()) {
      items->push_back(std::move(value));
    } else {
      open_.back().value.get_object().emplace(open_.back().key, std::move(value));
    }
    return true;
  }

  bool gather(Text part) {
    text_.append(part.data(), part.size());
    return true;
  }

  std::string gathered(Text last) {
    gather(last);
    return std::exchange(text_, {});
  }

  bool stop(std::string message, std::string_view code, error_code& error) {
    std::string place;
    for (const Level& level : open_) {
      const JsonArray* items = level.value.if_array();
      place = items ? fmt::format("{}[{}]", place, items->size()) : member_place(place, level.key);
    }
    fault = {std::move(place), std::move(message), code};
    error = boost::json::error::syntax;
    return false;
  }

  std::vector<Level> open_;
  std::string text_;
};

tl::unexpected<Fault> malformed(std::string message) {
  return tl::unexpected(Fault{"body", std::move(message), "INVALID_FORMAT"});
}

}  // namespace

base::Result<Json, Fault> parse_body(std::string_view text) {
  const std::size_t mark = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  text.remove_prefix(mark);
  if (base::trim(text).empty()) return Json(JsonObject());
  if (!base::is_utf8(text)) return malformed("must be UTF-8");

  boost::json::basic_parser<Builder> parser(boost::json::parse_options{});
  error_code error;
  const std::size_t used = parser.write_some(false, text.data(), text.size(), error);
  Builder& built = parser.handler();
  if (!built.fault.code.empty()) return tl::unexpected(std::move(built.fault));
  if (error || used < text.size()) {
    return malformed(fmt::format("is not JSON: {} at byte {}",
                                 error ? error.message() : "extra data", mark + used + 1));
  }
  if (!built.document.is_object()) return malformed("must be a JSON object");
  return std::move(built.document);
}

std::string member_place(std::string_view object_place, std::string_view key) {
  constexpr std::size_t max_bytes = 40;
  constexpr std::ptrdiff_t max_digits = 2;
  const auto plain = [](char c) {
    return base::is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '-';
  };
  const bool is_name = !key.empty() && key.size() <= max_bytes && std::ranges::all_of(key, plain) &&
                       std::ranges::count_if(key, base::is_digit) <= max_digits;
  std::string place(object_place);
  if (!place.empty()) place += '.';
  return place.append(is_name ? key : "*");
}

}  // namespace admin_api
