#pragma once

#include "acquiring/days.hpp"
#include "switch/exchange.hpp"

namespace switching {

/// A role's link. All of it outlives the role.
struct RoleParts {
  const LinkSettings& settings;
  Services& services;
  Exchange& exchange;
  Monitor& monitor;
  acquiring::Tables& tables;

  [[nodiscard]] const Profile& profile() const { return settings.profile; }

  void enrol(issuing::SourceId source, const CounterpartySettings& other,
             tables::Step& step) const {
    register_link(tables,
                  {.id = {source},
                   .institution = std::string_view(other.institution),
                   .is_issuer = settings.issuer.has_value(),
                   .closes_day = other.closes_day},
                  step);
  }
};

}  // namespace switching
