#include "net/http_text.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace net {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_alphanumeric_or(char c, std::string_view others) {
  return base::is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'z') ||
         others.find(c) != std::string_view::npos;
}

tl::unexpected<base::Error> malformed(const char* message) {
  return base::fail(base::ErrorCode::invalid_format, "url", message);
}

/// Removes and returns what comes before the first `separator`, and drops the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

base::Result<std::string> decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const auto byte = base::from_hex(text.substr(at + 1, 2));
    if (!byte || byte->empty()) return malformed("a % is not followed by two hexadecimal digits");
    decoded += *byte;
    at += 2;
  }
  if (!base::is_utf8(decoded) || decoded.find('\0') != std::string::npos) {
    return malformed("the URL is not UTF-8 text");
  }
  return decoded;
}

base::Result<Query> parse_query(std::string_view text) {
  Query query;
  while (!text.empty()) {
    std::string_view parameter = take_until(text, '&');
    if (parameter.empty()) continue;
    auto name = decode(take_until(parameter, '='), ' ');
    auto value = decode(parameter, ' ');
    if (!name || !value) return base::fail(name ? value : name);
    query.emplace_back(std::move(*name), std::move(*value));
  }
  return query;
}

}  // namespace

bool is_token(std::string_view text) {
  const auto allowed = [](char c) { return is_alphanumeric_or(c, "!#$%&'*+-.^_`|~"); };
  return !text.empty() && std::ranges::all_of(text, allowed);
}

bool Header::is_valid() const {
  const auto control = [](unsigned char c) { return (c < 0x20 && c != '\t') || c == 0x7F; };
  return is_token(name) && std::ranges::none_of(value, control);
}

bool Header::is_named(std::string_view name_in_any_case) const {
  return std::ranges::equal(name, name_in_any_case, {}, lower, lower);
}

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (const Header& header : *this) {
    if (header.is_named(name)) return header.value;
  }
  return std::nullopt;
}

std::optional<std::string_view> Query::find(std::string_view name) const {
  for (const auto& [key, value] : *this) {
    if (key == name) return value;
  }
  return std::nullopt;
}

base::Result<Target> parse_target(std::string_view text) {
  std::string_view path = take_until(text, '?');
  if (path.starts_with("http://") || path.starts_with("https://")) {
    path.remove_prefix(path.find("//") + 2);
    take_until(path, '/');
  } else if (!path.starts_with('/')) {
    return malformed("the path does not start with a slash");
  }
  auto query = parse_query(text);
  if (!query) return base::fail(query);
  Target target{.query = std::move(*query)};
  while (!path.empty()) {
    auto segment = decode(take_until(path, '/'), '+');
    if (!segment) return base::fail(segment);
    if (*segment == "." || *segment == "..") return malformed("the path has a . or .. segment");
    if (!segment->empty()) target.segments.push_back(std::move(*segment));
  }
  return target;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (is_alphanumeric_or(c, "-._~")) {
      encoded += c;
    } else {
      encoded += '%' + base::to_hex({&c, 1});
    }
  }
  return encoded;
}

}  // namespace net
