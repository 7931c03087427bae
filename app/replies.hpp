#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

// Reads the admin API's JSON, and never throws for its shape: the server may be another release.
namespace app {

/// Empty for text that is not a JSON object.
[[nodiscard]] std::optional<boost::json::object> parse_object(std::string_view text);

/// For a reply, or a line of one, that `parse_object` refused.
[[nodiscard]] base::Error not_json();

/// A member's value, or empty, zero or false if it is missing or of another type.
[[nodiscard]] std::string_view text_in(const boost::json::object& object, std::string_view name);
[[nodiscard]] std::uint64_t count_in(const boost::json::object& object, std::string_view name);
[[nodiscard]] std::int64_t amount_in(const boost::json::object& object, std::string_view name);
[[nodiscard]] bool is_set(const boost::json::object& object, std::string_view name);
[[nodiscard]] const boost::json::object& object_in(const boost::json::object& parent,
                                                   std::string_view name);
[[nodiscard]] std::vector<boost::json::object> objects_in(const boost::json::object& parent,
                                                          std::string_view name);

/// Empty if the JSON pointer names no text.
[[nodiscard]] std::string text_at(const boost::json::value& reply, std::string_view pointer);

/// The error in {"errors":[...]}; empty for any other object.
[[nodiscard]] std::optional<base::Error> error_in(const boost::json::object& reply);

}  // namespace app
