#pragma once

#include <openssl/evp.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace admin_api {

/// By OpenSSL's encoder, which shares nothing with our decoder.
inline std::string to_base64url(std::string_view bytes) {
  std::string text(bytes.size() * 2 + 5, '\0');
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(
      reinterpret_cast<unsigned char*>(text.data()),
      reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()))));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

/// What a signature covers.
inline std::string jwt_text(std::string_view header, std::string_view claims) {
  return to_base64url(header) + "." + to_base64url(claims);
}

}  // namespace admin_api
