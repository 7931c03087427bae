#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "admin-api/oidc/jwt.hpp"

struct evp_pkey_st;

namespace admin_api {

/// A provider's public keys (RFC 7517). Pure, and any threads may share one.
class KeySet {
 public:
  static constexpr std::size_t max_keys = 64;

  enum class Signature { good, bad, unknown_key };

  /// Skips every key but those for signing with RSA of 2,048 bits or more, or with P-256. Nothing
  /// if the text is not a key set.
  [[nodiscard]] static std::optional<KeySet> parse(std::string_view json);

  /// A token that names no key is tried with each, and is never `bad`: its key may be a new one.
  [[nodiscard]] Signature check(const UnverifiedJwt& token) const;
  [[nodiscard]] std::size_t size() const { return keys_.size(); }

 private:
  struct Key {
    std::string id;
    std::string algorithm;  ///< Empty if the provider binds it to none.
    std::shared_ptr<evp_pkey_st> value;
  };

  std::vector<Key> keys_;
};

}  // namespace admin_api
