#include "admin-api/onboarding/integrations.hpp"

#include "admin-api/onboarding/common.hpp"
#include "admin-api/tokens.hpp"
#include "onboarding/accounts.hpp"

namespace admin_api {
namespace {

Integrations integrations_of(Change& change, wallets::CustomerId merchant) {
  const Integrations* found = change.step.find(change.services.tables.integrations, {merchant});
  return found != nullptr ? *found : Integrations{{merchant}};
}

/// For a row that has just gained one.
base::Result<void, Refusal> put_grown(Change& change, Integrations row) {
  if (row.keys.size() > Integrations::max_keys ||
      row.endpoints.size() > Integrations::max_endpoints || ++row.made > Integrations::max_made) {
    return refuse(
        422, "LIMIT_EXCEEDED", "",
        fmt::format("a merchant has at most {} keys and {} endpoints, and makes at most {} in all",
                    Integrations::max_keys, Integrations::max_endpoints, Integrations::max_made));
  }
  change.step.put(change.services.tables.integrations, row);
  return {};
}

}  // namespace

Integrations integrations_of(const View& view) {
  return view.stored.find<Integrations>({view.caller.customer}).value_or(Integrations{});
}

base::Result<void, Refusal> add_integration(Change& change, wallets::CustomerId merchant,
                                            EndpointId endpoint) {
  Integrations row = integrations_of(change, merchant);
  row.endpoints.push_back(endpoint);
  return put_grown(change, std::move(row));
}

void remove_integration(Change& change, wallets::CustomerId merchant, EndpointId endpoint) {
  Integrations row = integrations_of(change, merchant);
  std::erase(row.endpoints, endpoint);
  change.step.put(change.services.tables.integrations, row);
}

namespace signup {
namespace {

JsonObject api_key_json(const Context& context, const Token& key) {
  return {{"id", context.show(key.id)},
          {"name", key.name},
          {"created_at", Context::show(key.created)},
          {"revoked_at", Context::show(key.revoked)}};
}

Command create_api_key(Call& call) {
  return [name = call.body.required("name").label(max_field_bytes),
          secret = new_token_secret()](Change& change) -> Outcome {
    const Caller& caller = change.caller;
    Integrations row = integrations_of(change, caller.customer);
    std::erase_if(row.keys,
                  [&](TokenId id) { return change.services.tables.tokens.at(id).is_revoked(); });
    const Token key = add_token(change.services.tables,
                                {.hash = hash_of_secret(secret),
                                 .name = name,
                                 .role = Role::merchant_key,
                                 .tenant = caller.tenant,
                                 .account = caller.account,
                                 .customer = caller.customer},
                                change.step);
    row.keys.push_back(key.id);
    if (const auto counted = put_grown(change, row); !counted) return base::fail(counted);
    change.after_commit = [&tokens = change.services.tokens, key] { tokens.put(key); };
    JsonObject json = api_key_json(change, key);
    json["secret"] = secret;
    return created(std::move(json));
  };
}

Command revoke_api_key(Call& call) {
  return [id = call.path_id<TokenId>()](Change& change) -> Outcome {
    const Token* found = change.find(change.services.tables.tokens, id);
    if (found == nullptr) return not_found("key");
    const auto key = revoke_token(change.services.tables, *found, change.step);
    if (!key) return base::fail(key);
    change.after_commit = [&tokens = change.services.tokens, revoked = *key] {
      tokens.put(revoked);
    };
    return ok(api_key_json(change, *key));
  };
}

Query list_api_keys(Call& call) {
  return [paging = Paging(call)](const View& view) {
    const auto show = [&](const Token& key) {
      return key.is_revoked() ? Json() : api_key_json(view, key);
    };
    return Listing<Token>(view, paging, show).among(integrations_of(view).keys);
  };
}

}  // namespace

void add_integration_routes(Router& router) {
  router.command("POST", "/v1/account/api-keys", Permission::manage_api_keys, create_api_key);
  // Also while suspended, so that a key which has leaked does not come back with the account.
  router.query("GET", "/v1/account/api-keys", Permission::apply, list_api_keys);
  router.command("POST", "/v1/account/api-keys/{id}/revoke", Permission::apply, revoke_api_key);
}

}  // namespace signup
}  // namespace admin_api
