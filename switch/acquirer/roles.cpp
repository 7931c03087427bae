#include "switch/acquirer/roles.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "switch/acquirer/payer_role.hpp"
#include "switch/acquirer/terminal_role.hpp"

namespace switching {
namespace {

tl::unexpected<base::Error> misfit(std::string_view link, std::string cause) {
  return base::fail(base::ErrorCode::invalid_value, "link " + std::string(link), std::move(cause));
}

base::Result<> add_routes(IssuerRole& issuer, std::span<IssuerRole* const> all,
                          Routes<IssuerRole>& routes) {
  for (const std::string& prefix : issuer.settings().prefixes) {
    if (const IssuerRole* taken = routes.add(prefix, issuer); taken != &issuer) {
      return misfit(issuer.name(), fmt::format("the link {} has the prefix {} too", taken->name(),
                                               prefix.empty() ? "*" : prefix));
    }
  }
  const std::string& wanted = issuer.settings().fallback;
  const auto fallback = std::ranges::find(all, wanted, &IssuerRole::name);
  if (fallback != all.end() && *fallback != &issuer) {
    issuer.set_fallback(**fallback);
  } else if (!wanted.empty()) {
    return misfit(issuer.name(), "issuer.fallback must name another link to an issuer");
  }
  return {};
}

base::Result<> warn_of_lost_links(store::Store& store, std::span<IssuerRole* const> issuers) {
  return store.read([&](const tables::Reader& stored) {
    stored.all<acquiring::Counterparty>([&](const acquiring::Counterparty& other) {
      if (other.open == 0) return;
      const std::string name = stored.at<issuing::Source>(other.id.link).name;
      if (std::ranges::count(issuers, name, &IssuerRole::name) != 0) return;
      base::log::warning("{} stored messages wait for the issuer's link {}, which is gone",
                         other.open, name);
    });
  });
}

}  // namespace

base::Result<> give_roles(std::span<const std::unique_ptr<Link>> links, Services& services,
                          Routes<IssuerRole>& routes) {
  std::vector<IssuerRole*> issuers;
  for (const auto& link : links) {
    const LinkSettings& settings = link->settings();
    if (!settings.profile.has_role) continue;
    if (services.acquiring == nullptr)
      return misfit(settings.name, "this process has no merchants");
    const RoleParts parts{settings, services, link->exchange(), link->monitor(),
                          *services.acquiring};
    if (settings.terminals)
      link->exchange().set_role(std::make_unique<TerminalRole>(parts, *settings.terminals, routes));
    if (settings.payer)
      link->exchange().set_role(std::make_unique<PayerRole>(parts, *settings.payer));
    if (!settings.issuer) continue;
    auto issuer = std::make_unique<IssuerRole>(parts, *settings.issuer);
    issuers.push_back(issuer.get());
    link->exchange().set_role(std::move(issuer));
  }
  for (IssuerRole* issuer : issuers) {
    if (auto added = add_routes(*issuer, issuers, routes); !added) return added;
  }
  return services.acquiring != nullptr ? warn_of_lost_links(services.store, issuers)
                                       : base::Result<>();
}

}  // namespace switching
