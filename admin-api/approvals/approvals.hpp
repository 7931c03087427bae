#pragma once

#include "admin-api/approvals/rows.hpp"
#include "admin-api/router.hpp"

// Second approvals, for any route with `needs_second_operator`. A function that meets a sealed part
// which does not open throws tables::Damaged.
namespace admin_api {

/// Only the platform's owners do without a second operator.
[[nodiscard]] inline bool acts_alone(const Caller& caller) {
  return caller.role == Role::owner && !caller.tenant;
}

/// Runs the command, undoes it, and stores the request with what it did. Answers 202.
[[nodiscard]] Outcome request_approval(const Route& route, const Request& request,
                                       const Command& command, Change& change);

/// Whether the caller has the permission and the reach that the request needs.
[[nodiscard]] bool may_review(const Context& context, const Approval& approval);

/// Refuses unless it is pending and the caller is neither its requester nor made by that token.
[[nodiscard]] base::Result<void, Refusal> check_second_operator(const Change& change,
                                                                const Approval& approval);
[[nodiscard]] base::Result<void, Refusal> check_other_operator(const Change& change, TokenId first);
[[nodiscard]] base::Result<void, Refusal> check_pending(const Approval& approval,
                                                        base::Instant now);

/// Stores the caller's decision, and answers with the approval.
[[nodiscard]] Outcome close_approval(Change& change, Approval approval, ApprovalStatus status);

/// Reads the frozen request again, as its requester, and does its slow work. The command that it
/// returns runs it and approves, or refuses and changes nothing.
[[nodiscard]] base::Result<Command, Refusal> prepare_approval(const View& view,
                                                              const Approval& approval,
                                                              const Request& approving);

[[nodiscard]] JsonObject approval_json(const Context& context, const Approval& approval,
                                       base::Instant now);

}  // namespace admin_api
