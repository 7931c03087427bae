#include "onboarding/review.hpp"

#include "admin-api/approvals/approvals.hpp"
#include "admin-api/onboarding/common.hpp"
#include "onboarding/accounts.hpp"

// A reason is shown to the applicant and may say who they are, so it is sealed with the
// application, and is not in the audit trail.
namespace admin_api::signup {
namespace {

Command on_application(const Call& call, std::function<Outcome(Change&, Account&)> decide) {
  const auto submission = static_cast<std::uint32_t>(
      call.body.optional("submission").integer(1, std::numeric_limits<std::uint32_t>::max()));
  return [id = call.path_id<AccountId>(), submission,
          decide = std::move(decide)](Change& change) -> Outcome {
    auto account = find_account(change, id);
    if (!account) return base::fail(account);
    if (const auto waits = check_in_review(*account, submission); !waits) return base::fail(waits);
    return decide(change, *account);
  };
}

/// The first of two approvals is answered with 202.
Command approve_account(Call& call) {
  const Field reason = call.body.optional("reason");
  return on_application(
      call,
      [note = reason.is_blank() ? "" : read_reason(reason)](Change& change,
                                                            Account& account) -> Outcome {
        const Registry registry = registry_with_errands(change);
        if (!note.empty()) {
          Application application = application_of(registry.persons, account);
          application.set_check({"approval", Verdict::pass, note});
          registry.put(account, application);
        }
        const auto is_last = count_approval(change, account.tenant, account.first_approver);
        if (!is_last) return base::fail(is_last);
        if (!*is_last) {
          registry.put(account);
          return Success{202, application_json(change, account)};
        }
        const auto approved = approve(registry, *change.services.office.partners, account);
        if (!approved) return base::fail(approved);
        return ok(application_json(change, account));
      });
}

Command turn_down_as(const Call& call, Review outcome, std::string reason,
                     std::vector<Note> notes) {
  return on_application(call, [outcome, reason = std::move(reason), notes = std::move(notes)](
                                  Change& change, Account& account) {
    turn_down(registry_with_errands(change), account, outcome, reason, notes);
    return ok(application_json(change, account));
  });
}

Command reject_account(Call& call) {
  return turn_down_as(call, Review::rejected, read_reason(call.body.required("reason")), {});
}

Command request_changes(Call& call) {
  constexpr std::size_t max_notes = 40;
  const Field list = call.body.required("notes");
  std::vector<Note> notes;
  for (const Field& item : list.items(max_notes)) {
    const Field field = item.required("field");
    notes.push_back({field.text(max_field_bytes), read_reason(item.required("message"))});
    if (field && !is_application_field(notes.back().field)) {
      field.refuse("must be a field such as bank_details.nib, documents.selfie or identity.name");
    }
  }
  if (list && notes.empty()) list.refuse("must have a note");
  return turn_down_as(call, Review::changes_requested, read_reason(call.body.optional("reason")),
                      std::move(notes));
}

Command suspend_for(const Call& call, std::string reason) {
  return [id = call.path_id<AccountId>(), reason = std::move(reason)](Change& change) -> Outcome {
    auto account = find_account(change, id);
    if (!account) return base::fail(account);
    const auto set = set_suspension(registry_with_errands(change), *account, reason);
    if (!set) return base::fail(set);
    return ok(application_json(change, *account));
  };
}

Command suspend_account(Call& call) {
  return suspend_for(call, read_reason(call.body.required("reason")));
}

Command reinstate_account(Call& call) {
  return [reinstate = suspend_for(call, ""), reason = call.body.optional("reason").label(
                                                 wallets::max_description_bytes)](Change& change) {
    change.reason = reason;
    return reinstate(change);
  };
}

/// For a lost finger or a new administrator. The next visit to an agent enrols another.
Command reset_biometrics(Call& call) {
  return [id = call.path_id<AccountId>(),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    auto account = find_account(change, id);
    if (!account) return base::fail(account);
    const Registry registry = registry_of(change);
    Application application = application_of(registry.persons, *account);
    application.enrolled_template.clear();
    account->agent_verified = {};
    registry.put(*account, application);
    change.reason = reason;
    return ok(account_json(change, *account));
  };
}

}  // namespace

std::string read_reason(const Field& field) {
  const std::string typed = field.lines(max_reason_bytes);
  auto reason = parse_name(typed);
  if (field && !reason) field.refuse(reason.error().message, "INVALID_FORMAT");
  return std::move(reason).value_or("");
}

Answer<bool> count_approval(const Change& change, base::TenantId tenant,
                            std::uint64_t& first_approver) {
  if (registry_of(change).policy(tenant).reviewers < 2 || acts_alone(change.caller)) return true;
  if (first_approver != 0)
    return check_other_operator(change, {first_approver}).map([] { return true; });
  first_approver = change.caller.token.number;
  return false;
}

void add_review_routes(Router& router) {
  constexpr Permission review = Permission::review;
  router.command("POST", "/v1/accounts/{id}/approve", review, approve_account);
  router.command("POST", "/v1/accounts/{id}/reject", review, reject_account);
  router.command("POST", "/v1/accounts/{id}/request-changes", review, request_changes);
  router.command("POST", "/v1/accounts/{id}/suspend", review, suspend_account);
  router.command("POST", "/v1/accounts/{id}/reinstate", review, reinstate_account);
  router.command("POST", "/v1/accounts/{id}/reset-biometrics", review, reset_biometrics);
}

}  // namespace admin_api::signup
