#include "admin-api/multipart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace admin_api {
namespace form_data {
namespace {

constexpr std::size_t max_boundary_bytes = 70;
constexpr std::size_t max_name_bytes = 100;
constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view line_end = "\r\n";

tl::unexpected<base::Error> bad_form(std::string field, std::string message) {
  return base::fail(base::ErrorCode::invalid_format, std::move(field), std::move(message));
}

/// Takes the text before `separator`, or all of it, off the front, and the separator too.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

std::string take_word(std::string_view& text, std::string_view separator) {
  return base::to_lower(base::trim(take_until(text, separator)));
}

/// Older clients escape with a backslash, and browsers send one as it is, even as the last
/// character of a file's name.
std::optional<std::string> take_parameter_value(std::string_view& text) {
  text = base::trim(text);
  if (!text.starts_with('"')) return std::string(base::trim(take_until(text, ";")));
  std::string value;
  for (text.remove_prefix(1); !text.starts_with('"'); text.remove_prefix(1)) {
    if (text.empty()) return std::nullopt;
    const bool escapes = text.starts_with(R"(\\)") || text.starts_with(R"(\")");
    if (escapes && text.size() > 2) text.remove_prefix(1);
    value += text.front();
  }
  if (take_word(text, ";") != "\"") return std::nullopt;
  return value;
}

/// Of such as `a=1; b="2"`. Empty if it is absent, given twice or among malformed ones.
std::string parameter_of(std::string_view parameters, std::string_view name) {
  std::optional<std::string> found;
  while (!parameters.empty()) {
    const bool is_wanted = take_word(parameters, "=") == name;
    auto value = take_parameter_value(parameters);
    if (!value || (is_wanted && found)) return {};
    if (is_wanted) found = std::move(value);
  }
  return found.value_or("");
}

bool is_plain(const std::string& text, std::size_t max_bytes) {
  return !text.empty() && text.size() <= max_bytes && base::printable(text) == text;
}

base::Result<std::string> read_boundary(std::string_view content_type) {
  if (take_word(content_type, ";") != "multipart/form-data") {
    return bad_form("Content-Type", "must be multipart/form-data");
  }
  std::string boundary = parameter_of(content_type, "boundary");
  if (is_plain(boundary, max_boundary_bytes)) return boundary;
  return bad_form("Content-Type",
                  fmt::format("must have one boundary of 1 to {} characters", max_boundary_bytes));
}

struct Delimiter {
  std::string_view before;
  std::string_view after;
  bool is_last = false;
};

/// What follows a boundary decides whether it is one, or only the start of a longer line.
std::optional<Delimiter> as_delimiter(std::string_view before, std::string_view after) {
  const bool is_last = after.starts_with("--");
  after.remove_prefix(std::min(after.find_first_not_of(" \t", is_last ? 2 : 0), after.size()));
  if (is_last && (after.empty() || after.starts_with('\n') || after.starts_with(line_end))) {
    return Delimiter{before, {}, true};
  }
  if (after.starts_with(line_end)) return Delimiter{before, after.substr(line_end.size())};
  return std::nullopt;
}

/// `marker` has a carriage return only at its start, so no byte is compared more than twice.
std::optional<Delimiter> find_delimiter(std::string_view text, std::string_view marker) {
  for (std::size_t at = text.find(marker); at != nowhere; at = text.find(marker, at + 1)) {
    if (auto found = as_delimiter(text.substr(0, at), text.substr(at + marker.size()))) {
      return found;
    }
  }
  return std::nullopt;
}

/// It needs no line end before it, unless there is a preamble.
std::optional<Delimiter> find_first_delimiter(std::string_view body, std::string_view marker) {
  const std::string_view bare = marker.substr(line_end.size());
  if (body.starts_with(bare)) return as_delimiter({}, body.substr(bare.size()));
  return find_delimiter(body, marker);
}

base::Result<FormPart> read_part(std::string_view text, std::size_t number) {
  const auto bad_part = [&](std::string_view cause) {
    return bad_form("body", fmt::format("part {} {}", number, cause));
  };
  std::optional<std::string> name;
  for (auto line = take_until(text, line_end); !line.empty(); line = take_until(text, line_end)) {
    if (line.find(':') == nowhere) return bad_part("has a malformed header");
    const std::string header = take_word(line, ":");
    if (header == "content-disposition") {
      if (name) return bad_part("has two Content-Disposition headers");
      name = take_word(line, ";") == "form-data" ? parameter_of(line, "name") : "";
    } else if (header == "content-transfer-encoding") {
      const std::string encoding = take_word(line, ";");
      if (encoding != "binary" && encoding != "8bit" && encoding != "7bit") {
        return bad_part("has a Content-Transfer-Encoding; send the bytes as they are");
      }
    }
  }
  if (name && is_plain(*name, max_name_bytes)) return FormPart{*std::move(name), text};
  return bad_part(fmt::format(
      "needs Content-Disposition: form-data, with one name of 1 to {} bytes", max_name_bytes));
}

}  // namespace
}  // namespace form_data

base::Result<std::vector<FormPart>> parse_multipart(std::string_view content_type,
                                                    std::string_view body) {
  const auto boundary = form_data::read_boundary(content_type);
  if (!boundary) return base::fail(boundary);
  const std::string marker = "\r\n--" + *boundary;
  auto delimiter = form_data::find_first_delimiter(body, marker);
  if (!delimiter) {
    return form_data::bad_form("body", "has no line, ended by CRLF, with Content-Type's boundary");
  }
  std::vector<FormPart> parts;
  while (!delimiter->is_last) {
    if (parts.size() == max_form_parts) {
      return base::fail(base::ErrorCode::limit_exceeded, "body",
                        fmt::format("has more than {} parts", max_form_parts));
    }
    delimiter = form_data::find_delimiter(delimiter->after, marker);
    if (!delimiter) return form_data::bad_form("body", "ends before its closing boundary");
    auto part = form_data::read_part(delimiter->before, parts.size() + 1);
    if (!part) return base::fail(part);
    parts.push_back(*std::move(part));
  }
  return parts;
}

}  // namespace admin_api
