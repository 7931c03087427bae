#include "net/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>

namespace net {
namespace {

/// OpenSSL's block functions, which write at most `room` bytes. Empty for bad input.
std::string through_base64(decltype(&EVP_EncodeBlock) convert, std::string_view in,
                           std::size_t room) {
  std::string out(room, '\0');
  const int size =
      convert(reinterpret_cast<unsigned char*>(out.data()),
              reinterpret_cast<const unsigned char*>(in.data()), static_cast<int>(in.size()));
  out.resize(static_cast<std::size_t>(std::max(size, 0)));
  return out;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  return through_base64(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4 + 1);
}

// OpenSSL reads padding as zeros wherever it is, so the result is checked by encoding it again.
std::optional<std::string> from_base64(std::string text) {
  std::erase(text, ' ');
  text.append((4 - text.size() % 4) % 4, '=');
  std::string bytes = through_base64(EVP_DecodeBlock, text, text.size());
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  bytes.resize(bytes.size() - std::min(bytes.size(), padding));
  if (to_base64(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace net
