#pragma once

#include <map>
#include <mutex>

#include "admin-api/tables.hpp"

namespace admin_api {

/// "hft_" and 64 hex digits.
[[nodiscard]] std::string new_token_secret();
[[nodiscard]] TokenHash hash_of_secret(std::string_view secret);

/// Sets its `id` and `created`, and returns it as stored.
Token add_token(Tables& tables, Token token, tables::Step& step);
/// Refuses the platform's last owner token that never expires. A second time, it changes nothing.
[[nodiscard]] base::Result<Token> revoke_token(Tables& tables, Token token, tables::Step& step);

/// For `init` and `restore`, before the API starts. Returns the secret, which is stored nowhere.
[[nodiscard]] std::string add_owner_token(Tables& tables, std::string_view name,
                                          tables::Step& step);

/// The durable tokens, for threads other than the writer. Any thread may call it.
class TokenDirectory {
 public:
  /// A revoked token stays revoked.
  void put(const Token& token);

  [[nodiscard]] std::optional<Caller> find(std::string_view secret, base::Instant now) const;
  /// Also one that no longer works.
  [[nodiscard]] std::optional<Token> with_hash(const TokenHash& hash) const;
  [[nodiscard]] bool works(TokenId id, base::Instant now) const;

 private:
  mutable std::mutex mutex_;
  std::map<TokenHash, TokenId> ids_;
  std::map<TokenId, Token> tokens_;
};

}  // namespace admin_api
