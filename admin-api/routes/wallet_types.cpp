#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

using wallets::Limits;
using wallets::WalletType;

JsonObject wallet_type_json(const Context& context, const WalletType& type) {
  const auto limit = [](std::int64_t amount) { return amount != 0 ? Json(amount) : Json(); };
  JsonArray levels;
  for (const Limits& limits : type.limits) {
    levels.push_back(JsonObject{{"level", limits.level},
                                {"balance", limit(limits.balance)},
                                {"per_transaction", limit(limits.per_transaction)},
                                {"daily", limit(limits.daily)},
                                {"yearly", limit(limits.yearly)},
                                {"high_value", limit(limits.high_value)}});
  }
  return {{"id", context.show(type.id)},
          {"tenant_id", context.show(type.tenant)},
          {"name", type.name},
          {"kind", name_of(type.kind)},
          {"currency", Context::show(type.currency)},
          {"limits", std::move(levels)},
          {"created_at", Context::show(type.created)}};
}

std::vector<Limits> read_level_limits(const Field& list) {
  std::vector<Limits> levels;
  for (const Field& item : list.items(wallets::max_verification_level + 1)) {
    levels.push_back({static_cast<wallets::VerificationLevel>(
                          item.required("level").integer(0, wallets::max_verification_level)),
                      item.optional("balance").amount(), item.optional("per_transaction").amount(),
                      item.optional("daily").amount(), item.optional("yearly").amount(),
                      item.optional("high_value").amount()});
  }
  return levels;
}

base::Result<JsonObject> store_wallet_type(Change& change, const WalletType& type) {
  wallets::Tables& tables = change.services.issuing.wallets;
  return put_wallet_type(tables, type, change.step).map([&](wallets::WalletTypeId id) {
    return wallet_type_json(change, tables.wallet_types.at(id));
  });
}

Command create_wallet_type(Call& call) {
  using enum wallets::WalletKind;
  const WalletType asked{
      .name = call.body.required("name").label(wallets::max_name_bytes),
      .kind = call.body.required("kind").one_of({digital, card, system}).value_or(digital),
      .currency = call.body.required("currency").currency(),
      .limits = read_level_limits(call.body.optional("limits"))};
  return [asked, slug = call.body.optional("tenant_id").slug()](Change& change) -> Outcome {
    const auto tenant = change.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    WalletType type = asked;
    type.tenant = *tenant;
    const auto json = store_wallet_type(change, type);
    return json ? created(*json) : base::fail(json);
  };
}

Command patch_wallet_type(Call& call) {
  const Field limits = call.body.optional("limits");
  return [id = call.path_id<wallets::WalletTypeId>(),
          name = call.body.optional("name").label(wallets::max_name_bytes),
          levels = limits ? std::optional(read_level_limits(limits))
                          : std::nullopt](Change& change) -> Outcome {
    const WalletType* found = change.find(change.services.issuing.wallets.wallet_types, id);
    if (found == nullptr) return not_found("wallet type");
    WalletType type = *found;
    if (!name.empty()) type.name = name;
    if (levels) type.limits = *levels;
    const auto json = store_wallet_type(change, type);
    return json ? ok(*json) : base::fail(json);
  };
}

Query list_wallet_types(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const WalletType& type) { return wallet_type_json(view, type); };
    return Listing<WalletType>(view, paging, show).all();
  };
}

Query get_wallet_type(Call& call) {
  return [id = call.path_id<wallets::WalletTypeId>()](const View& view) -> Outcome {
    const auto type = view.find<WalletType>(id);
    if (!type) return not_found("wallet type");
    return ok(wallet_type_json(view, *type));
  };
}

}  // namespace

void add_wallet_type_routes(Router& router) {
  router.command("POST", "/v1/wallet-types", Permission::manage_products, create_wallet_type);
  router.query("GET", "/v1/wallet-types", Permission::read, list_wallet_types);
  router.query("GET", "/v1/wallet-types/{id}", Permission::read, get_wallet_type);
  router.command("PATCH", "/v1/wallet-types/{id}", Permission::manage_products, patch_wallet_type);
}

}  // namespace admin_api
