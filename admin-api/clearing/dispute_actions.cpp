#include "admin-api/clearing/dispute_json.hpp"
#include "admin-api/clearing/reports.hpp"
#include "admin-api/tables.hpp"
#include "clearing/disputes/attaching.hpp"
#include "clearing/disputes/cases.hpp"
#include "clearing/disputes/entering.hpp"

// What an operator does with a case. Each answers with the case.
namespace admin_api {
namespace {

namespace disputes = clearing::disputes;

using CaseAction = std::function<base::Result<>(clearing::Tables&, clearing::DisputeId,
                                                std::string_view note, tables::Step&)>;

std::string read_case_note(const Field& note) { return note.label(max_operator_reason_bytes); }

Command act_on_case(clearing::DisputeId id, std::string note, CaseAction action) {
  return [id, note = std::move(note), action = std::move(action)](Change& change) -> Outcome {
    clearing::Tables& all = change.services.clearing;
    if (change.find(all.cases->disputes, id) == nullptr) return not_found("dispute");
    if (auto done = action(all, id, note, change.step); !done) return base::fail(done);
    change.reason = note;
    return ok(dispute_json(change, id));
  };
}

Command act_on_case(Call& call, CaseAction action) {
  return act_on_case(call.path_id<clearing::DisputeId>(),
                     read_case_note(call.body.optional("note")), std::move(action));
}

Command credit_dispute(Call& call) { return act_on_case(call, disputes::give_credit); }
Command requeue_dispute(Call& call) { return act_on_case(call, disputes::requeue); }
Command escalate_dispute(Call& call) { return act_on_case(call, disputes::escalate); }

Command mark_dispute_sent(Call& call) {
  constexpr std::size_t most = decltype(disputes::Dispute::reference)::capacity;
  return act_on_case(call.path_id<clearing::DisputeId>(), "",
                     [reference = call.body.optional("reference").label(most)](
                         auto& all, auto id, auto /*note*/, auto& step) {
                       return disputes::mark_sent(all, id, {}, reference, step);
                     });
}

Command mark_dispute_settled(Call& call) {
  const Field& body = call.body;
  const Field interchange = body.optional("interchange");
  const disputes::Entry entry{
      .date = body.required("date").date().value_or(base::Date{}),
      .is_reversal = body.optional("reversal").boolean(),
      .amount = body.optional("amount").amount(),
      .settled = body.optional("settlement_amount").amount(),
      .interchange = interchange ? interchange.integer(-base::max_amount, base::max_amount) : 0};
  return act_on_case(call, [entry](auto& all, auto id, std::string_view note, auto& step) {
    return disputes::enter_chargeback(all, id, entry, note, step);
  });
}

CaseAction closing_as(disputes::Status status, std::optional<std::int64_t> amount) {
  return [=](auto& all, auto id, std::string_view note, auto& step) {
    return disputes::close_case(all, id, {status, amount, std::string(note)}, step);
  };
}

std::optional<std::int64_t> read_amount_kept(const Field& amount) {
  return amount ? std::optional(amount.integer(0, base::max_amount)) : std::nullopt;
}

Command close_dispute(Call& call) {
  using disputes::Status;
  const auto outcome = call.body.required("outcome").one_of({Status::won, Status::lost});
  const Field amount = call.body.optional("amount");
  if (amount && outcome == Status::lost) amount.refuse("is only for a case that is won");
  return act_on_case(call, closing_as(outcome.value_or(Status::lost), read_amount_kept(amount)));
}

Command write_off_dispute(Call& call) {
  return act_on_case(
      call.path_id<clearing::DisputeId>(), read_case_note(call.body.required("note")),
      closing_as(disputes::Status::written_off, read_amount_kept(call.body.optional("amount"))));
}

Command withdraw_dispute(Call& call) {
  return act_on_case(call, closing_as(disputes::Status::withdrawn, std::nullopt));
}

CaseAction attaching(const View& view, const disputes::Dispute& dispute,
                     const clearing::Record& record) {
  if (record.facts.kind != clearing::Kind::presentment) {
    return [record, returned = given_back(view.stored, dispute)](
               auto& all, auto id, std::string_view note, auto& step) {
      return disputes::attach_chargeback(all, id, record, returned, note, step);
    };
  }
  return [record, undone = disputes::undone_of(view.stored, record)](
             auto& all, auto id, std::string_view note, auto& step) {
    return disputes::attach_refund(all, id, record, undone, note, step);
  };
}

Preparation attach_to_dispute(Call& call) {
  return [id = call.path_id<clearing::DisputeId>(),
          record_id = call.body.required("record_id").id<clearing::RecordId>(),
          note = read_case_note(call.body.optional("note"))](
             const View& view) -> base::Result<Command, Refusal> {
    const auto dispute = view.find<disputes::Dispute>(id);
    if (!dispute) return not_found("dispute");
    const auto record = view.stored.find<clearing::Record>(record_id);
    if (!record) return not_found("record", "record_id");
    return act_on_case(id, note, attaching(view, *dispute, *record));
  };
}

Command detach_from_dispute(Call& call) {
  return act_on_case(call, [record = call.body.required("record_id").id<clearing::RecordId>()](
                               auto& all, auto id, std::string_view note, auto& step) {
    return disputes::detach_refund(all, id, record, note, step);
  });
}

}  // namespace

void add_dispute_action_routes(Router& router) {
  constexpr Permission support = Permission::manage_customers;
  router.command("POST", "/v1/disputes/{id}/mark-sent", support, mark_dispute_sent);
  router.command("POST", "/v1/disputes/{id}/requeue", support, requeue_dispute);
  router.command("POST", "/v1/disputes/{id}/escalate", support, escalate_dispute);

  constexpr Permission finance = Permission::manage_funds;
  for (Route* route :
       {&router.command("POST", "/v1/disputes/{id}/write-off", finance, write_off_dispute),
        &router.command("POST", "/v1/disputes/{id}/mark-settled", finance, mark_dispute_settled)}) {
    route->needs_key = true;
    route->needs_second_operator = true;
  }
  for (Route* route :
       {&router.command("POST", "/v1/disputes/{id}/credit", finance, credit_dispute),
        &router.command("POST", "/v1/disputes/{id}/close", finance, close_dispute),
        &router.command("POST", "/v1/disputes/{id}/withdraw", finance, withdraw_dispute),
        &router.prepared("POST", "/v1/disputes/{id}/attach", finance, attach_to_dispute),
        &router.command("POST", "/v1/disputes/{id}/detach", finance, detach_from_dispute)}) {
    route->needs_key = true;
  }
}

}  // namespace admin_api
