#include "admin-api/access.hpp"

#include <algorithm>
#include <array>

namespace admin_api {
namespace {

constexpr std::array<std::string_view, 9> role_names{"none",    "owner",          "admin",
                                                     "finance", "support",        "viewer",
                                                     "metrics", "cardholder_app", "partner"};

template <class... Roles>
constexpr std::uint32_t roles(Roles... each) {
  return (... | (1U << static_cast<unsigned>(each)));
}

enum class Reach {
  tenant,
  platform,  ///< No tenant's token has it, whatever its role.
};

struct Grant {
  Permission permission;
  std::string_view name;
  Reach reach;
  std::uint32_t roles;
};

constexpr auto grants = [] {
  using enum Permission;
  using enum Reach;
  using enum Role;
  constexpr auto staff = roles(owner, admin, finance, support, viewer);
  return std::to_array<Grant>({
      {anyone, "anyone", tenant, staff | roles(metrics, cardholder_app, partner, none)},
      {any_token, "any_token", tenant, staff | roles(metrics, cardholder_app, partner)},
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
      {manage_webhooks, "manage_webhooks", tenant, roles(owner, admin)},
      // No tenant's token has it, so nobody who asks for cash can also say that it was paid.
      {act_as_partner, "act_as_partner", platform, roles(owner, finance, partner)},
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
  return (grant.roles & roles(role)) != 0 && (grant.reach == Reach::tenant || !tenant);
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
