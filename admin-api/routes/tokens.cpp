#include "admin-api/tokens.hpp"

#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

JsonObject to_json(const Context& context, const Token& token) {
  JsonArray channels;
  for (const wallets::ChannelId channel : token.channels) channels.push_back(context.show(channel));
  return {{"id", context.show(token.id)},
          {"name", token.name},
          {"role", name_of(token.role)},
          {"tenant_id", context.show(token.tenant)},
          {"account_id", context.show(token.account)},
          {"oidc", token.is_oidc},
          {"channel_ids", std::move(channels)},
          {"created_at", Context::show(token.created)},
          {"created_by", context.show(token.created_by)},
          {"expires_at", Context::show(token.expires)},
          {"revoked_at", Context::show(token.revoked)}};
}

void publish(Change& change, const Token& token) {
  change.after_commit = [&tokens = change.services.tokens, token] { tokens.put(token); };
}

std::vector<wallets::ChannelId> read_token_channels(const Field& list) {
  constexpr std::size_t max_token_channels = 1'000;
  std::vector<wallets::ChannelId> channels;
  for (const Field& item : list.items(max_token_channels))
    channels.push_back(item.id<wallets::ChannelId>());
  return channels;
}

base::Result<void, Refusal> check_token_scope(const Change& change, const Token& token) {
  if (token.tenant && (token.role == Role::metrics || token.role == Role::partner)) {
    return refuse(422, "INVALID_VALUE", "role", "this role is the platform's, not a tenant's");
  }
  if ((token.role == Role::partner) == token.channels.empty()) {
    return refuse(422, "INVALID_VALUE", "channel_ids",
                  "a partner needs them, and no other role has any");
  }
  for (const wallets::ChannelId channel : token.channels) {
    if (change.services.issuing.wallets.channels.find(channel) == nullptr)
      return not_found("channel", "channel_ids");
  }
  return {};
}

Command create_token(Call& call) {
  using enum Role;
  const Field expiry = call.body.optional("expires_at");
  const std::string secret = new_token_secret();
  const Token asked{.hash = hash_of_secret(secret),
                    .name = call.body.required("name").label(wallets::max_name_bytes),
                    .role = call.body.required("role")
                                .one_of({owner, admin, finance, support, viewer, metrics,
                                         cardholder_app, partner, reviewer, agent})
                                .value_or(none),
                    .created_by = call.caller.token,
                    .expires = expiry.instant(),
                    .channels = read_token_channels(call.body.optional("channel_ids"))};
  return [asked, secret, expires = static_cast<bool>(expiry),
          slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return base::fail(tenant);
    if (expires && asked.expires <= change.step.now()) {
      return refuse(422, "INVALID_VALUE", "expires_at", "must be in the future");
    }
    Token token = asked;
    token.tenant = *tenant;
    if (const auto fits = check_token_scope(change, token); !fits) return base::fail(fits);
    token = add_token(change.services.tables, token, change.step);
    publish(change, token);
    JsonObject json = to_json(change, token);
    json["secret"] = secret;
    return created(std::move(json));
  };
}

Command revoke(Call& call) {
  return [id = call.path_id<TokenId>()](Change& change) -> Outcome {
    const Token* token = change.find(change.services.tables.tokens, id);
    if (token == nullptr) return not_found("token");
    const auto revoked = revoke_token(change.services.tables, *token, change.step);
    if (!revoked) return base::fail(revoked);
    publish(change, *revoked);
    return ok(to_json(change, *revoked));
  };
}

Query list_tokens(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const Token& token) { return to_json(view, token); };
    return Listing<Token>(view, paging, show).all();
  };
}

Query get_me(Call& /*call*/) {
  return [](const View& view) {
    JsonArray permissions;
    for (const Permission held : view.caller.permissions()) permissions.emplace_back(name_of(held));
    return ok({{"token", view.caller.token ? to_json(view, view.stored.at<Token>(view.caller.token))
                                           : Json()},
               {"account_id", view.show(view.caller.account)},
               {"permissions", std::move(permissions)}});
  };
}

}  // namespace

void add_token_routes(Router& router) {
  router.command("POST", "/v1/tokens", Permission::manage_tokens, create_token);
  router.query("GET", "/v1/tokens", Permission::manage_tokens, list_tokens);
  router.command("POST", "/v1/tokens/{id}/revoke", Permission::manage_tokens, revoke);
  router.query("GET", "/v1/me", Permission::any_token, get_me);
}

}  // namespace admin_api
