#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace admin_api {

inline constexpr std::size_t max_form_parts = 16;

/// A file's name and type are left out: they are only what the client claims.
struct FormPart {
  std::string name;          ///< Printable UTF-8. Several parts may share one.
  std::string_view content;  ///< Points into the body.
};

/// Reads multipart/form-data (RFC 7578) in linear time. An error has "Content-Type" or "body" as
/// its field, and repeats nothing of either.
[[nodiscard]] base::Result<std::vector<FormPart>> parse_multipart(std::string_view content_type,
                                                                  std::string_view body);

}  // namespace admin_api
