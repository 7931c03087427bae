#include "admin-api/oidc/jose.hpp"

#include <algorithm>

#include "admin-api/json_text.hpp"
#include "base/text.hpp"

namespace admin_api::jose {

std::optional<std::string> from_base64url(std::string_view text) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string bytes;
  std::size_t pending = 0;
  unsigned pending_bits = 0;
  for (const char c : text) {
    const std::size_t digit = alphabet.find(c);
    if (digit == std::string_view::npos) return std::nullopt;
    pending = pending << 6U | digit;
    pending_bits += 6;
    if (pending_bits < 8) continue;
    pending_bits -= 8;
    bytes += static_cast<char>(pending >> pending_bits);
    pending &= (std::size_t{1} << pending_bits) - 1;
  }
  if (pending_bits == 6 || pending != 0) return std::nullopt;
  return bytes;
}

std::optional<JsonObject> parse_object(std::string_view text) {
  if (base::trim(text).empty()) return std::nullopt;
  auto document = parse_body(text);
  if (!document) return std::nullopt;
  return std::move(document->get_object());
}

std::string_view text_of(const JsonObject& object, std::string_view name) {
  const Json* member = object.if_contains(name);
  if (member == nullptr || !member->is_string()) return {};
  return member->get_string();
}

bool is_or_lists(const Json& value, std::string_view text) {
  const auto is_it = [&](const Json& item) {
    return item.is_string() && std::string_view(item.get_string()) == text;
  };
  return value.is_array() ? std::ranges::any_of(value.get_array(), is_it) : is_it(value);
}

}  // namespace admin_api::jose
