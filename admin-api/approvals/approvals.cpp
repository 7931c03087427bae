#include "admin-api/approvals/approvals.hpp"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "admin-api/approvals/effect.hpp"
#include "admin-api/audit.hpp"
#include "admin-api/json_text.hpp"
#include "admin-api/read_call.hpp"
#include "base/names.hpp"
#include "base/pan.hpp"

namespace admin_api {
namespace {

/// All that a route reads of a request.
struct FrozenRequest {
  std::string method;
  std::string target;
  std::string content_type;
  std::string body;

  static auto fields(auto& self) {
    return std::tie(self.method, self.target, self.content_type, self.body);
  }
};

std::string approval_context(const Approval& approval, std::string_view part) {
  return fmt::format("{} of approval {}", part, approval.id.number);
}

std::string unseal_part(const Services& services, const Approval& approval, std::string_view part,
                        const hsm::Sealed& sealed) {
  auto clear = services.keys.unseal(approval_context(approval, part), sealed);
  if (!clear) throw tables::Damaged("an approval cannot be unsealed");
  return *std::move(clear);
}

Request request_of(const Services& services, const Approval& approval) {
  const auto frozen = tables::from_bytes<FrozenRequest>(
      unseal_part(services, approval, "request", approval.request));
  const auto target = net::parse_target(frozen.target);
  if (!target) throw tables::Damaged("an approval's request cannot be read");
  Request request{frozen.method, frozen.target, target->segments, target->query, {}, frozen.body};
  if (!frozen.content_type.empty())
    request.headers.push_back({"Content-Type", frozen.content_type});
  return request;
}

JsonObject effect_of(const Services& services, const Approval& approval) {
  return boost::json::parse(unseal_part(services, approval, "effect", approval.effect)).as_object();
}

void seal_effect(const Services& services, Approval& approval, const JsonObject& effect) {
  approval.effect = services.keys.seal(approval_context(approval, "effect"), serialize(effect));
}

/// Null if a later release has dropped it.
const Route* route_of(const Services& services, const Approval& approval) {
  for (const Route& route : services.router.routes()) {
    if (route.needs_second_operator && action_of(route) == approval.action) return &route;
  }
  return nullptr;
}

/// A frozen request on its second way through its route.
struct Rerun {
  ApprovalId approval;
  Caller requester;
  Request request;
  AuditEntry entry;
  base::Result<Command, Refusal> command;
};

base::Result<Command, Refusal> command_of(const View& view, const Route& route,
                                          const Rerun& rerun) {
  const Services& services = view.services;
  if (const auto* handler = std::get_if<Handler<Command>>(&route.handler)) {
    return read_call(services, rerun.requester, route, rerun.request, *handler);
  }
  return read_call(services, rerun.requester, route, rerun.request,
                   std::get<Handler<Preparation>>(route.handler))
      .and_then([&](const Preparation& prepare) {
        return prepare(View(services, rerun.requester, view.stored));
      });
}

Outcome run_approved(const Rerun& rerun, Change& change) {
  const Services& services = change.services;
  Approval approval = change.step.at(services.tables.approvals, rerun.approval);
  if (auto second = check_second_operator(change, approval); !second) {
    return tl::unexpected(second.error());
  }
  if (!services.tables.tokens.at(approval.requester).works_at(change.step.now())) {
    return refuse(409, "CONFLICT", "id", "the token that asked for it is revoked or expired");
  }
  if (!rerun.command) return tl::unexpected(rerun.command.error());

  Change asked(services, rerun.requester, change.step);
  const auto effect = run_for_effect(*rerun.command, asked);
  if (!effect) return tl::unexpected(effect.error());
  if (!is_same_effect(*effect, effect_of(services, approval), services.ids)) {
    return refuse(409, "EFFECT_CHANGED", "id",
                  "it would no longer do what was shown; reject it, and have it asked for again");
  }
  AuditEntry entry = rerun.entry;
  note_success(entry, {effect->at("status").to_number<int>(), effect->at("reply").as_object()},
               rerun.request, asked);
  append(services.tables, std::move(entry), change.step);
  change.after_commit = std::move(asked.after_commit);
  seal_effect(services, approval, *effect);
  return close_approval(change, std::move(approval), ApprovalStatus::approved);
}

}  // namespace

std::string_view name_of(ApprovalStatus status) {
  return base::name_among({"pending", "approved", "rejected", "withdrawn", "expired"}, status);
}

Outcome request_approval(const Route& route, const Request& request, const Command& command,
                         Change& change) {
  const Services& services = change.services;
  Change trial(services, change.caller, change.step);
  auto effect = run_for_effect(command, trial);
  if (!effect) return tl::unexpected(effect.error());
  change.step.undo();
  // The next row of its kind will get that id.
  Json* made = effect->at("reply").as_object().if_contains("id");
  if (made != nullptr && effect->at("status") == 201) *made = nullptr;

  Approval approval{.id = change.step.next_id(services.tables.approvals),
                    .tenant = change.caller.tenant,
                    .requester = change.caller.token,
                    .action = action_of(route),
                    .created = change.step.now(),
                    .expires = change.step.now() + Approval::lifetime};
  const FrozenRequest frozen{request.method, request.target,
                             std::string(request.headers.find("Content-Type").value_or("")),
                             request.body};
  approval.request =
      services.keys.seal(approval_context(approval, "request"), tables::to_bytes(frozen));
  seal_effect(services, approval, *effect);
  change.step.put(services.tables.approvals, approval);
  return Success{202, approval_json(change, approval, change.step.now())};
}

bool may_review(const Context& context, const Approval& approval) {
  const Route* route = route_of(context.services, approval);
  return context.caller.sees(approval.tenant) && route != nullptr &&
         context.caller.may(route->permission);
}

base::Result<void, Refusal> check_pending(const Approval& approval, base::Instant now) {
  const ApprovalStatus status = approval.status_at(now);
  if (status == ApprovalStatus::pending) return {};
  return refuse(409, "CONFLICT", "status", fmt::format("the request is {}", name_of(status)));
}

base::Result<void, Refusal> check_second_operator(const Change& change, const Approval& approval) {
  if (auto pending = check_pending(approval, change.step.now()); !pending) return pending;
  return check_other_operator(change, approval.requester);
}

base::Result<void, Refusal> check_other_operator(const Change& change, TokenId first) {
  const auto& tokens = change.services.tables.tokens;
  for (TokenId token = change.caller.token; token; token = tokens.at(token).created_by) {
    if (token != first) continue;
    return refuse(403, "SAME_OPERATOR", "",
                  "it needs another operator than the one who asked, or a token that one made");
  }
  return {};
}

Outcome close_approval(Change& change, Approval approval, ApprovalStatus status) {
  approval.status = status;
  approval.decider = change.caller.token;
  approval.decided = change.step.now();
  approval.reason = change.reason;
  change.step.put(change.services.tables.approvals, approval);
  return ok(approval_json(change, approval, change.step.now()));
}

base::Result<Command, Refusal> prepare_approval(const View& view, const Approval& approval,
                                                const Request& approving) {
  const Route* route = route_of(view.services, approval);
  if (route == nullptr) return not_found("approval");
  if (auto pending = check_pending(approval, {}); !pending) return tl::unexpected(pending.error());
  const auto token = view.stored.at<Token>(approval.requester);
  // Its place is fixed, since the command may refer to the caller and the request.
  const auto rerun = std::make_shared<Rerun>();
  rerun->approval = approval.id;
  rerun->requester = token.caller();
  rerun->request = request_of(view.services, approval);
  rerun->request.peer = approving.peer;
  rerun->entry = draft_entry(*route, rerun->requester, rerun->request, view.services.ids);
  rerun->entry.oversight = Oversight::approved;
  rerun->entry.approver = view.caller.token;
  rerun->command = command_of(view, *route, *rerun);
  return Command([rerun](Change& change) { return run_approved(*rerun, change); });
}

JsonObject approval_json(const Context& context, const Approval& approval, base::Instant now) {
  const Request request = request_of(context.services, approval);
  const JsonObject asked{{"method", request.method},
                         {"target", Context::show(base::mask_pans_in(request.target))},
                         {"body", parse_body(request.body).value_or(Json())}};
  return {{"id", context.show(approval.id)},
          {"tenant_id", context.show(approval.tenant)},
          {"status", name_of(approval.status_at(now))},
          {"action", approval.action},
          {"request", asked},
          {"effect", effect_of(context.services, approval)},
          {"requested_by", context.show(approval.requester)},
          {"created_at", Context::show(approval.created)},
          {"expires_at", Context::show(approval.expires)},
          {"decided_by", context.show(approval.decider)},
          {"decided_at", Context::show(approval.decided)},
          {"reason", Context::show(approval.reason)}};
}

}  // namespace admin_api
