#include "admin-api/tokens.hpp"

#include <openssl/sha.h>

#include "base/text.hpp"

namespace admin_api {
namespace {

bool is_lasting_owner(const Token& token) {
  return token.role == Role::owner && !token.tenant && token.expires == base::Instant{} &&
         !token.is_oidc;
}

std::uint64_t lasting_owners(const Tables& tables) {
  const LastingOwners* owners = tables.lasting_owners.find(0);
  return owners != nullptr ? owners->count : 0;
}

}  // namespace

std::string new_token_secret() {
  return "hft_" + base::to_lower(base::to_hex(hsm::random_bytes(32)));
}

TokenHash hash_of_secret(std::string_view secret) {
  TokenHash hash{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

Token add_token(Tables& tables, Token token, tables::Step& step) {
  token.id = step.next_id(tables.tokens);
  token.created = step.now();
  step.put(tables.tokens, token);
  if (is_lasting_owner(token)) {
    step.put(tables.lasting_owners, LastingOwners{.count = lasting_owners(tables) + 1});
  }
  return token;
}

base::Result<Token> revoke_token(Tables& tables, Token token, tables::Step& step) {
  if (token.is_revoked()) return token;
  if (is_lasting_owner(token)) {
    if (lasting_owners(tables) <= 1) {
      return base::fail(base::ErrorCode::conflict, "id",
                        "this is the last owner token that never expires; make another first");
    }
    step.put(tables.lasting_owners, LastingOwners{.count = lasting_owners(tables) - 1});
  }
  token.revoked = step.now();
  step.put(tables.tokens, token);
  return token;
}

std::string add_owner_token(Tables& tables, std::string_view name, tables::Step& step) {
  std::string secret = new_token_secret();
  add_token(tables,
            {.hash = hash_of_secret(secret), .name = std::string(name), .role = Role::owner}, step);
  return secret;
}

void TokenDirectory::put(const Token& token) {
  const std::lock_guard lock(mutex_);
  ids_.emplace(token.hash, token.id);
  Token& known = tokens_[token.id];
  if (!known.is_revoked()) known = token;
}

std::optional<Caller> TokenDirectory::find(std::string_view secret, base::Instant now) const {
  const TokenHash hash = hash_of_secret(secret);
  const std::lock_guard lock(mutex_);
  const auto id = ids_.find(hash);
  if (id == ids_.end()) return std::nullopt;
  const Token& token = tokens_.at(id->second);
  if (!token.works_at(now)) return std::nullopt;
  return token.caller();
}

std::optional<Token> TokenDirectory::with_hash(const TokenHash& hash) const {
  const std::lock_guard lock(mutex_);
  const auto id = ids_.find(hash);
  return id != ids_.end() ? std::optional(tokens_.at(id->second)) : std::nullopt;
}

bool TokenDirectory::works(TokenId id, base::Instant now) const {
  const std::lock_guard lock(mutex_);
  const auto token = tokens_.find(id);
  return token != tokens_.end() && token->second.works_at(now);
}

}  // namespace admin_api
