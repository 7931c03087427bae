#include "admin-api/clearing/record_json.hpp"
#include "admin-api/clearing/routes.hpp"
#include "admin-api/page.hpp"
#include "clearing/tables.hpp"
#include "wallets/transfer.hpp"

namespace admin_api {
namespace exceptions {
namespace {

using clearing::ClosedException;
using clearing::OpenException;
using clearing::RecordId;

JsonObject exception_json(const Context& context, const clearing::Record& record,
                          const ClosedException& closed) {
  const issuing::Doubt doubt = record.cleared.doubt;
  return {
      {"id", context.show(record.id)},
      {"status", name_of(closed.remedy)},
      {"doubt", name_of(doubt)},
      {"explanation", explanation_of(doubt)},
      {"record", record_json(context, record)},
      {"reason", Context::show(closed.reason)},
      {"successor_id", context.show(closed.successor)},
      {"closed_at", closed.remedy != clearing::Remedy::none ? Context::show(closed.at) : Json()}};
}

ClosedException outcome_of(const OpenException& /*open*/) { return {}; }
ClosedException outcome_of(const ClosedException& closed) { return closed; }

template <class Row>
Outcome list_of(const View& view, const Paging& paging, std::optional<issuing::Doubt> doubt) {
  const auto tenant = view.tenant(paging.tenant);
  if (!tenant) return base::fail(tenant);
  Page page(paging);
  const auto first =
      paging.from != 0 ? std::optional(OpenException::Key{{paging.from}}) : std::nullopt;
  view.stored.each<Row>(first, tables::Order::descending, [&](const Row& row) {
    return page.offer(row.id.record.number, [&]() -> Json {
      if (*tenant && row.tenant != *tenant) return {};
      const auto record = view.stored.at<clearing::Record>(row.id.record);
      if (doubt && record.cleared.doubt != doubt) return {};
      return exception_json(view, record, outcome_of(row));
    });
  });
  return page.finish();
}

Query list_exceptions(Call& call) {
  using enum issuing::Doubt;
  const Field status = call.query.optional("status");
  const bool closed = status.text(16) == "closed";
  if (status && !closed && status.text(16) != "open") status.refuse("must be open or closed");
  const auto doubt = call.query.optional("doubt").one_of(
      {no_authorization, declined, reversed, several_matches, large_excess, repeated_arn,
       cleared_before, no_original, unknown_card, other_currency, no_dispute, refunded_before,
       taken_by_dispute, amounts_differ});
  return [closed, doubt, paging = Paging::by_tenant(call)](const View& view) {
    return closed ? list_of<ClosedException>(view, paging, doubt)
                  : list_of<OpenException>(view, paging, doubt);
  };
}

using Act = std::function<base::Result<>(RecordId, Change&)>;

/// Answers with the exception as `act` has closed it.
Command on_exception(const Call& call, Act act) {
  return [id = call.path_id<RecordId>(), act = std::move(act),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    clearing::Tables& tables = change.services.clearing;
    if (change.find(tables.open_exceptions, {id}) == nullptr &&
        change.find(tables.closed_exceptions, {id}) == nullptr) {
      return not_found("exception");
    }
    change.reason = reason;
    if (const auto done = act(id, change); !done) return base::fail(done);
    return ok(exception_json(change, change.step.at(tables.records, id),
                             change.step.at(tables.closed_exceptions, {id})));
  };
}

Command accept(Call& call) {
  return on_exception(call, [](RecordId id, Change& change) {
    return close_exception(change.services.clearing, id, clearing::Remedy::accepted, change.reason,
                           change.step);
  });
}

Command resolve(const Call& call, const issuing::Destination& to) {
  return on_exception(call, [to](RecordId id, Change& change) -> base::Result<> {
    if (to.card && change.services.issuing.cards.find(to.card) == nullptr) {
      return base::fail(base::ErrorCode::not_found, "card_id", "there is no such card");
    }
    return resolve_exception(change.services.clearing, id, to, change.reason, change.step);
  });
}

Command match(Call& call) {
  const issuing::Destination to{call.body.optional("transaction_id").id<issuing::TransactionId>(),
                                call.body.optional("card_id").id<issuing::CardId>()};
  if (!to.transaction == !to.card) {
    call.refuse({base::ErrorCode::invalid_value, "", "give one of transaction_id and card_id"});
  }
  return resolve(call, to);
}

Command write_off(Call& call) { return resolve(call, {.is_written_off = true}); }

}  // namespace
}  // namespace exceptions

void add_exception_routes(Router& router) {
  using namespace exceptions;
  constexpr Permission finance = Permission::manage_funds;
  router.query("GET", "/v1/clearing-exceptions", Permission::read_books, list_exceptions);
  router.command("POST", "/v1/clearing-exceptions/{id}/accept", finance, exceptions::accept);
  for (Route* route :
       {&router.command("POST", "/v1/clearing-exceptions/{id}/match", finance, exceptions::match),
        &router.command("POST", "/v1/clearing-exceptions/{id}/write-off", finance,
                        exceptions::write_off)}) {
    route->needs_key = true;
    route->needs_second_operator = true;
  }
}

}  // namespace admin_api
