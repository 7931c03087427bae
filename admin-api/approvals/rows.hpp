#pragma once

#include "admin-api/access.hpp"
#include "hsm/keyring.hpp"

namespace admin_api {

struct ApprovalTag {
  static constexpr std::string_view prefix = "apr";
};
using ApprovalId = base::Id<ApprovalTag>;

/// The numbers are stored, but for `expired`, which a pending one becomes by time alone.
enum class ApprovalStatus : std::uint8_t {
  pending = 0,
  approved = 1,
  rejected = 2,
  withdrawn = 3,
  expired = 4,
};
[[nodiscard]] std::string_view name_of(ApprovalStatus status);

/// A change that waits for a second operator.
struct Approval {
  static constexpr tables::Spec spec{204, "approvals", tables::Residency::cached};
  static constexpr std::chrono::days lifetime{3};

  ApprovalId id;
  base::TenantId tenant;  ///< The requester's, so none for the platform's staff.
  TokenId requester;
  std::string action;   ///< The route, as in the audit trail.
  hsm::Sealed request;  ///< A FrozenRequest.
  hsm::Sealed effect;   ///< As JSON: what it would do or, once approved, what it did.
  base::Instant created;
  base::Instant expires;
  ApprovalStatus status{};
  TokenId decider;
  base::Instant decided;
  std::string reason;

  [[nodiscard]] ApprovalStatus status_at(base::Instant now) const {
    return status == ApprovalStatus::pending && now >= expires ? ApprovalStatus::expired : status;
  }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.requester, self.action, self.request, self.effect,
                    self.created, self.expires, self.status, self.decider, self.decided,
                    self.reason);
  }
};

}  // namespace admin_api
