#include "admin-api/onboarding/common.hpp"

namespace admin_api::signup {
namespace {

JsonObject policy_json(const Context& context, const Policy& policy) {
  return {{"tenant_id", context.show(policy.id.subject)},
          {"reviewers", policy.reviewers},
          {"merchant_wallet_type_id", context.show(policy.merchant_type)},
          {"customer_wallet_type_id", context.show(policy.customer_type)},
          {"qr_scheme", policy.qr_scheme},
          {"codes_per_hour", policy.codes_per_hour}};
}

Query get_policy(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return not_found("tenant");
    return ok(policy_json(view, view.stored.find<Policy>({*tenant}).value_or(Policy{{*tenant}})));
  };
}

Command patch_policy(Call& call) {
  constexpr std::size_t max_scheme_bytes = 32;
  const Field scheme = call.body.optional("qr_scheme");
  const Policy asked{
      .reviewers = static_cast<std::uint8_t>(call.body.optional("reviewers").integer(1, 2)),
      .merchant_type = call.body.optional("merchant_wallet_type_id").id<wallets::WalletTypeId>(),
      .customer_type = call.body.optional("customer_wallet_type_id").id<wallets::WalletTypeId>(),
      .qr_scheme = scheme.label(max_scheme_bytes),
      .codes_per_hour =
          static_cast<std::uint32_t>(call.body.optional("codes_per_hour").integer(1, 10'000'000))};
  if (std::ranges::any_of(asked.qr_scheme, [](char c) { return c <= ' ' || c > '~'; })) {
    scheme.refuse("must be ASCII with no space, such as mz.example", "INVALID_FORMAT");
  }
  return [asked, slug = call.path()](Change& change) -> Outcome {
    const Registry registry = registry_of(change);
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    Policy policy = registry.policy(*tenant);
    for (const auto& [field, type] : {std::pair{"merchant_wallet_type_id", &Policy::merchant_type},
                                      {"customer_wallet_type_id", &Policy::customer_type}}) {
      if (!(asked.*type)) continue;
      const wallets::WalletType* found = registry.tables.wallets.wallet_types.find(asked.*type);
      if (found == nullptr || found->tenant != *tenant ||
          found->kind == wallets::WalletKind::system) {
        return refuse(422, "INVALID_VALUE", field, "the tenant has no such type for customers");
      }
      policy.*type = asked.*type;
    }
    if (asked.reviewers != 0) policy.reviewers = asked.reviewers;
    if (!asked.qr_scheme.empty()) policy.qr_scheme = asked.qr_scheme;
    if (asked.codes_per_hour != 0) policy.codes_per_hour = asked.codes_per_hour;
    change.step.put(registry.tables.policies, policy);
    return ok(policy_json(change, policy));
  };
}

}  // namespace

void add_policy_routes(Router& router) {
  router.query("GET", "/v1/tenants/{id}/onboarding", Permission::read, get_policy);
  // An admin can also review, and could otherwise do without the second reviewer.
  router.command("PATCH", "/v1/tenants/{id}/onboarding", Permission::manage_products, patch_policy)
      .needs_second_operator = true;
}

}  // namespace admin_api::signup
