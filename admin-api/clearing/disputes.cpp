#include "admin-api/clearing/dispute_json.hpp"
#include "admin-api/page.hpp"
#include "clearing/disputes/cases.hpp"
#include "clearing/disputes/deadlines.hpp"
#include "clearing/disputes/reasons.hpp"

// Opening and reading cases, and their reasons and settings.
namespace admin_api {
namespace {

namespace disputes = clearing::disputes;

base::Result<disputes::Survey, Refusal> survey_disputed(const View& view,
                                                        issuing::TransactionId transaction,
                                                        clearing::RecordId id) {
  if (!id) {
    const auto first = view.find<issuing::CardEvent>({transaction.number});
    if (!first || first->follows) return not_found("transaction", "transaction_id");
    return disputes::survey(view.stored, *first);
  }
  const auto record = view.stored.find<clearing::Record>(id);
  if (!record || !view.caller.sees(record->cleared.tenant)) return not_found("record", "record_id");
  if (transaction && record->cleared.transaction != transaction) {
    return refuse(422, "INVALID_VALUE", "record_id", "it is not of that transaction");
  }
  return disputes::survey(view.stored, *record);
}

Preparation open_dispute(Call& call) {
  const Field transaction = call.body.optional("transaction_id");
  const Field record = call.body.optional("record_id");
  if (!transaction && !record) transaction.refuse("is required, or else record_id", "REQUIRED");
  const disputes::NewCase asked{
      .reason = call.body.required("reason").label(16),
      .amount = call.body.optional("amount").amount(),
      .gives_credit = call.body.optional("provisional_credit").boolean(),
      .disregards_refunds = call.body.optional("disregard_refunds").boolean()};
  return [asked, evidence = read_evidence(call.body.optional("evidence")),
          transaction_id = transaction.id<issuing::TransactionId>(),
          record_id =
              record.id<clearing::RecordId>()](const View& view) -> base::Result<Command, Refusal> {
    if (asked.gives_credit && !view.caller.may(Permission::manage_funds)) {
      return refuse(403, "FORBIDDEN", "provisional_credit", "it needs the permission manage_funds");
    }
    const auto found = survey_disputed(view, transaction_id, record_id);
    if (!found) return base::fail(found);
    auto sealed = disputes::seal_evidence(view.services.keys, evidence);
    if (!sealed) return base::fail(sealed);
    disputes::NewCase whole = asked;
    whole.evidence = *std::move(sealed);
    return Command([survey = *found, whole = std::move(whole)](Change& change) -> Outcome {
      clearing::Tables& all = change.services.clearing;
      const auto id = disputes::open_case(all, survey, whole, change.step);
      if (!id) return base::fail(id);
      return created(
          dispute_json(change, *change.find(all.cases->disputes, *id), change.step.now()));
    });
  };
}

struct DisputeFilter {
  std::optional<disputes::Status> status;
  std::optional<bool> is_open;
  issuing::CardId card;
  std::optional<disputes::Awaited> awaited;
  std::optional<base::Date> due_by;
  std::optional<bool> is_overdue;

  [[nodiscard]] bool wants_only_open() const {
    return is_open.value_or(false) || (status && *status < disputes::Status::won) || awaited ||
           due_by || is_overdue.value_or(false);
  }

  [[nodiscard]] bool takes(const disputes::Dispute& dispute, base::Date today) const {
    if ((status && dispute.status != *status) || (is_open && dispute.is_open() != *is_open)) {
      return false;
    }
    std::vector<disputes::Deadline> running = deadlines_of(dispute);
    std::erase_if(running, [&](const disputes::Deadline& deadline) {
      return (awaited && deadline.awaited != *awaited) || (due_by && deadline.date > *due_by);
    });
    if ((awaited || due_by) && running.empty()) return false;
    return !is_overdue || *is_overdue == (!running.empty() && running.front().date < today);
  }
};

DisputeFilter read_dispute_filter(const Field& query) {
  using enum disputes::Status;
  using disputes::Awaited;
  DisputeFilter filter{.status = query.optional("status").one_of(
                           {opened, chargeback_sent, charged_back, chargeback_reversed,
                            second_presented, arbitration, won, lost, written_off, withdrawn}),
                       .card = query.optional("card_id").id<issuing::CardId>(),
                       .awaited = query.optional("deadline")
                                      .one_of({Awaited::chargeback, Awaited::second_presentment,
                                               Awaited::answer, Awaited::provisional_credit})};
  if (const Field open = query.optional("open")) filter.is_open = open.boolean();
  if (const Field due = query.optional("due_by")) filter.due_by = disputes::day_of(due.instant());
  if (const Field overdue = query.optional("overdue")) filter.is_overdue = overdue.boolean();
  return filter;
}

Query list_disputes(Call& call) {
  using Cases = Listing<disputes::Dispute>;
  return [paging = Paging::by_tenant(call),
          filter = read_dispute_filter(call.query)](const View& view) -> Outcome {
    const base::Instant now = base::wall_clock();
    const Cases cases(view, paging, [&](const disputes::Dispute& dispute) {
      return filter.takes(dispute, disputes::day_of(now)) ? Json(dispute_json(view, dispute, now))
                                                          : Json();
    });
    if (!filter.card) {
      return filter.wants_only_open() ? cases.members<disputes::Listed>(disputes::List::open)
                                      : cases.all();
    }
    if (!view.find<issuing::CardProfile>(filter.card)) return not_found("card", "card_id");
    const auto on_card =
        view.stored.find<disputes::CardCases>({filter.card}).value_or(disputes::CardCases{}).cases;
    return cases.of([&](Cases::Offer offer) {
      for (auto entry = on_card.rbegin(); entry != on_card.rend(); ++entry) {
        const clearing::DisputeId id = entry->dispute;
        if (paging.from != 0 && id.number > paging.from) continue;
        if (!offer(id.number, view.stored.at<disputes::Dispute>(id))) return;
      }
    });
  };
}

Query get_dispute(Call& call) {
  return [id = call.path_id<clearing::DisputeId>()](const View& view) -> Outcome {
    const auto dispute = view.find<disputes::Dispute>(id);
    if (!dispute) return not_found("dispute");
    return ok(dispute_json(view, *dispute, base::wall_clock()));
  };
}

Query list_dispute_history(Call& call) {
  return [id = call.path_id<clearing::DisputeId>(),
          paging = Paging(call)](const View& view) -> Outcome {
    const auto dispute = view.find<disputes::Dispute>(id);
    if (!dispute) return not_found("dispute");
    Page page(paging);
    for (auto at = paging.from != 0 ? disputes::EventId{paging.from} : dispute->last_event; at;) {
      const auto event = view.stored.at<disputes::Event>(at);
      if (!page.offer(at.number, [&] { return Json(dispute_event_json(view, event)); })) break;
      at = event.previous;
    }
    return page.finish();
  };
}

Response list_dispute_reasons(Call& /*call*/) {
  JsonArray reasons;
  for (const disputes::Reason& reason : disputes::all_reasons()) {
    reasons.push_back(JsonObject{{"network", name_of(reason.network)},
                                 {"code", reason.code},
                                 {"text", reason.meaning},
                                 {"chargeback_days", reason.days}});
  }
  return to_response(ok({{"data", std::move(reasons)}}));
}

Outcome dispute_settings_reply(const disputes::Periods& periods) {
  const auto or_null = [](std::optional<std::uint16_t> days) {
    return days ? Json(*days) : Json();
  };
  return ok({{"chargeback_days", or_null(periods.chargeback)},
             {"second_presentment_days", or_null(periods.second_presentment)},
             {"answer_days", periods.answer.value_or(disputes::usual_answer_days)},
             {"provisional_credit_days",
              periods.provisional_credit.value_or(disputes::usual_credit_days)},
             {"refund_days", periods.refund.value_or(disputes::usual_refund_days)}});
}

Query get_dispute_settings(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return not_found("tenant");
    return dispute_settings_reply(
        view.stored.find<disputes::Periods>({*tenant}).value_or(disputes::Periods{}));
  };
}

Command set_dispute_settings(Call& call) {
  const auto days = [&](std::string_view name, std::int64_t least) -> std::optional<std::uint16_t> {
    const Field given = call.body.optional(name);
    if (!given) return std::nullopt;
    return static_cast<std::uint16_t>(given.integer(least, disputes::max_period_days));
  };
  const disputes::Periods asked{.chargeback = days("chargeback_days", 1),
                                .second_presentment = days("second_presentment_days", 1),
                                .answer = days("answer_days", 1),
                                .provisional_credit = days("provisional_credit_days", 0),
                                .refund = days("refund_days", 0)};
  return [slug = call.path(), asked](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    disputes::Periods periods = asked;
    periods.id = {*tenant};
    change.step.put(change.services.clearing.cases->periods, periods);
    change.target = slug;
    return dispute_settings_reply(periods);
  };
}

}  // namespace

void add_dispute_routes(Router& router) {
  Route& open = router.prepared("POST", "/v1/disputes", Permission::manage_customers, open_dispute);
  open.needs_key = true;
  open.max_body_bytes = max_evidence_body_bytes;
  router.query("GET", "/v1/disputes", Permission::read, list_disputes);
  router.query("GET", "/v1/disputes/{id}", Permission::read, get_dispute);
  router.query("GET", "/v1/disputes/{id}/history", Permission::read, list_dispute_history);
  router.at_once("/v1/dispute-reasons", Permission::read, list_dispute_reasons);
  router.query("GET", "/v1/tenants/{id}/dispute-settings", Permission::read, get_dispute_settings);
  router.command("PUT", "/v1/tenants/{id}/dispute-settings", Permission::manage_programs,
                 set_dispute_settings);
  add_dispute_action_routes(router);
  add_dispute_evidence_routes(router);
  add_chargeback_file_routes(router);
}

}  // namespace admin_api
