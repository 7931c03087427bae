#pragma once

#include <memory>
#include <span>

#include "switch/acquirer/routes.hpp"
#include "switch/link.hpp"

namespace switching {

class IssuerRole;

/// Gives each link the role that its settings name. `routes` must outlive the links. An error names
/// the link.
[[nodiscard]] base::Result<> give_roles(std::span<const std::unique_ptr<Link>> links,
                                        Services& services, Routes<IssuerRole>& routes);

}  // namespace switching
