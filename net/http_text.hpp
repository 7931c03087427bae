#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

// The parts of an HTTP message that the client and the server share. All of it is pure.
namespace net {

struct Header {
  std::string name;
  std::string value;

  /// False if sending it could start another header or break the message (RFC 9110, section 5).
  [[nodiscard]] bool is_valid() const;
  [[nodiscard]] bool is_named(std::string_view name_in_any_case) const;
};

/// In the order of the message.
struct Headers : std::vector<Header> {
  using std::vector<Header>::vector;

  /// The value of the first header with this name, in any case.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
};

/// In the order of the URL. A name without `=` has an empty value.
struct Query : std::vector<std::pair<std::string, std::string>> {
  using std::vector<std::pair<std::string, std::string>>::vector;

  /// The value of the first parameter with exactly this name.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
};

/// A request's path and query, decoded. Every string is UTF-8 without NUL.
struct Target {
  /// Never empty, "." or "..". A segment may hold a slash that was sent as %2F.
  std::vector<std::string> segments;
  Query query;
};

/// Takes "/v1/cards?limit=5", also after a scheme and host. In the query, `+` is a space.
/// An error never repeats the text.
[[nodiscard]] base::Result<Target> parse_target(std::string_view text);

/// Makes any bytes safe as one path segment, or one name or value of a query.
[[nodiscard]] std::string percent_encode(std::string_view text);

/// Whether the text can be a method or a header's name.
[[nodiscard]] bool is_token(std::string_view text);

}  // namespace net
