#include "admin-api/approvals/approvals.hpp"

#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/tables.hpp"

namespace admin_api {
namespace {

std::optional<Approval> find_approval(const View& view, ApprovalId id) {
  auto approval = view.stored.find<Approval>(id);
  if (approval && !may_review(view, *approval)) approval.reset();
  return approval;
}

const Approval* find_approval(Change& change, ApprovalId id) {
  const Approval* approval = change.find(change.services.tables.approvals, id);
  return approval != nullptr && may_review(change, *approval) ? approval : nullptr;
}

Query list_approvals(Call& call) {
  using enum ApprovalStatus;
  return [paging = Paging::by_tenant(call),
          status = call.query.optional("status").one_of(
              {pending, approved, rejected, withdrawn, expired})](const View& view) {
    const base::Instant now = base::wall_clock();
    const auto show = [&](const Approval& approval) -> Json {
      if ((status && approval.status_at(now) != status) || !may_review(view, approval)) return {};
      return approval_json(view, approval, now);
    };
    return Listing<Approval>(view, paging, show).all_while([&](const Approval& approval) {
      return status != pending || approval.expires > now;
    });
  };
}

Query get_approval(Call& call) {
  return [id = call.path_id<ApprovalId>()](const View& view) -> Outcome {
    const auto approval = find_approval(view, id);
    if (!approval) return not_found("approval");
    return ok(approval_json(view, *approval, base::wall_clock()));
  };
}

Preparation approve_request(Call& call) {
  return [id = call.path_id<ApprovalId>(),
          &request = call.request](const View& view) -> base::Result<Command, Refusal> {
    const auto approval = find_approval(view, id);
    if (!approval) return not_found("approval");
    return prepare_approval(view, *approval, request);
  };
}

Command reject_request(Call& call) {
  return [id = call.path_id<ApprovalId>(),
          reason = call.body.required("reason").label(max_operator_reason_bytes)](
             Change& change) -> Outcome {
    const Approval* approval = find_approval(change, id);
    if (approval == nullptr) return not_found("approval");
    const auto second = check_second_operator(change, *approval);
    if (!second) return tl::unexpected(second.error());
    change.reason = reason;
    return close_approval(change, *approval, ApprovalStatus::rejected);
  };
}

Command withdraw_request(Call& call) {
  return [id = call.path_id<ApprovalId>()](Change& change) -> Outcome {
    const Approval* approval = find_approval(change, id);
    if (approval == nullptr) return not_found("approval");
    const auto pending = check_pending(*approval, change.step.now());
    if (!pending) return tl::unexpected(pending.error());
    if (approval->requester != change.caller.token) {
      return refuse(403, "FORBIDDEN", "", "only the token that asked can withdraw; reject it");
    }
    return close_approval(change, *approval, ApprovalStatus::withdrawn);
  };
}

}  // namespace

// Each request also demands the permission of its own route.
void add_approval_routes(Router& router) {
  router.query("GET", "/v1/approvals", Permission::read, list_approvals);
  router.query("GET", "/v1/approvals/{id}", Permission::read, get_approval);
  router.prepared("POST", "/v1/approvals/{id}/approve", Permission::read, approve_request);
  router.command("POST", "/v1/approvals/{id}/reject", Permission::read, reject_request);
  router.command("POST", "/v1/approvals/{id}/withdraw", Permission::read, withdraw_request);
}

}  // namespace admin_api
