#include "admin-api/access.hpp"

#include <algorithm>
#include <array>

namespace admin_api {
namespace {

constexpr auto role_names = std::to_array<std::string_view>(
    {"none", "owner", "admin", "finance", "support", "viewer", "metrics", "cardholder_app",
     "partner", "reviewer", "agent", "business", "vendor", "customer", "merchant_key"});

template <class... Each>
constexpr Roles roles(Each... each) {
  return (... | bit_of(each));
}

enum class Reach {
  tenant,
  active,    ///< As `tenant`, and an account has it only while it is active.
  platform,  ///< No tenant's token has it, whatever its role.
};

struct Grant {
  Permission permission;
  std::string_view name;
  Reach reach;
  Roles roles;
};

constexpr auto grants = [] {
  using enum Permission;
  using enum Reach;
  using enum Role;
  constexpr auto staff = roles(owner, admin, finance, support, viewer, reviewer);
  constexpr auto merchants = roles(business, vendor, merchant_key);
  constexpr auto people = roles(business, vendor, customer);
  constexpr auto callers =
      staff | merchants | people | roles(metrics, cardholder_app, partner, agent);
  return std::to_array<Grant>({
      {anyone, "anyone", tenant, callers | roles(none)},
      {any_token, "any_token", tenant, callers},
      {read, "read", tenant, staff | roles(cardholder_app)},
      {read_books, "read_books", tenant, roles(owner, admin, finance, viewer)},
      {read_audit, "read_audit", tenant, roles(owner, admin, finance)},
      {read_metrics, "read_metrics", platform, staff | roles(metrics)},
      {read_links, "read_links", platform, staff},
      {watch_links, "watch_links", platform, roles(owner, admin)},
      {manage_customers, "manage_customers", tenant, roles(owner, admin, support)},
      {block_cards, "block_cards", tenant, roles(owner, admin, support, cardholder_app)},
      {register_cards, "register_cards", tenant, roles(owner, admin)},
      {import_data, "import_data", platform, roles(owner, admin)},
      {manage_programs, "manage_programs", tenant, roles(owner, admin)},
      {manage_tenants, "manage_tenants", platform, roles(owner, admin)},
      // Whoever can make tokens can have any role, so only an owner may.
      {manage_tokens, "manage_tokens", tenant, roles(owner)},
      {operate, "operate", platform, roles(owner, admin)},
      {manage_keys, "manage_keys", platform, roles(owner, admin)},
      {manage_pins, "manage_pins", tenant, roles(owner, admin, cardholder_app)},
      {reveal_cards, "reveal_cards", tenant, roles(owner, cardholder_app)},
      {manage_devices, "manage_devices", tenant, roles(owner, admin, cardholder_app)},
      {manage_rules, "manage_rules", tenant, roles(owner, admin)},
      {move_money, "move_money", tenant, roles(owner, admin, cardholder_app)},
      {manage_products, "manage_products", tenant, roles(owner, admin)},
      {manage_fees, "manage_fees", tenant, roles(owner, admin, finance)},
      {manage_funds, "manage_funds", platform, roles(owner, finance)},
      {block_wallets, "block_wallets", tenant, roles(owner, admin, finance, support)},
      {manage_webhooks, "manage_webhooks", active, roles(owner, admin, business, vendor)},
      // No tenant's token has it, so nobody who asks for cash can also say that it was paid.
      {act_as_partner, "act_as_partner", platform, roles(owner, finance, partner)},
      {read_customer, "read_customer", tenant, staff | merchants | people | roles(cardholder_app)},
      {read_events, "read_events", tenant, roles(owner, admin, finance) | merchants},
      {pay, "pay", active, roles(owner, admin, cardholder_app) | merchants | people},
      {manage_methods, "manage_methods", active, roles(owner, admin, cardholder_app) | people},
      {upload_files, "upload_files", tenant, roles(owner, admin, cardholder_app) | people},
      {read_documents, "read_documents", tenant, roles(owner, admin, reviewer) | people},
      {review, "review", tenant, roles(owner, admin, reviewer)},
      {erase_people, "erase_people", tenant, roles(owner, admin)},
      {act_as_agent, "act_as_agent", tenant, roles(owner, agent)},
      {use_account, "use_account", tenant, merchants | people},
      {apply, "apply", tenant, people},
      {apply_as_business, "apply_as_business", tenant, roles(business)},
      {use_phone, "use_phone", tenant, roles(vendor, customer)},
      {manage_api_keys, "manage_api_keys", active, roles(business, vendor)},
      {collect, "collect", active, merchants},
      // The base keys are the platform's.
      {manage_terminals, "manage_terminals", platform, roles(owner, admin)},
      {block_terminals, "block_terminals", tenant, roles(owner, admin, support, business, vendor)},
  });
}();

static_assert(std::ranges::all_of(grants,
                                  [](const Grant& grant) {
                                    return &grant ==
                                           &grants.at(static_cast<std::size_t>(grant.permission));
                                  }),
              "the rows are in the order of the enum");

const Grant& grant_of(Permission permission) {
  return grants.at(static_cast<std::size_t>(permission));
}

}  // namespace

std::string_view name_of(Role role) { return role_names.at(static_cast<std::size_t>(role)); }

std::string_view name_of(Permission permission) { return grant_of(permission).name; }

bool Caller::may(Permission permission) const {
  const Grant& grant = grant_of(permission);
  return (grant.roles & (bit_of(role) | more_roles)) != 0 &&
         (grant.reach != Reach::platform || !tenant);
}

bool needs_active_account(Permission permission) {
  return grant_of(permission).reach == Reach::active;
}

std::string Caller::name() const {
  return account ? "account-" + std::to_string(account.number) : std::to_string(token.number);
}

std::vector<Permission> Caller::permissions() const {
  std::vector<Permission> held;
  for (const Grant& grant : grants) {
    if (grant.permission > Permission::any_token && may(grant.permission)) {
      held.push_back(grant.permission);
    }
  }
  return held;
}

}  // namespace admin_api
