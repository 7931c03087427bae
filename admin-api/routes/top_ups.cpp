#include "treasury/flows/top_ups.hpp"

#include "admin-api/routes/flow_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"

namespace admin_api {
namespace {

JsonObject top_up_json(const Context& context, const treasury::TopUp& top_up) {
  return {{"id", context.show(top_up.id)},
          {"tenant_id", context.show(top_up.tenant)},
          {"channel_id", context.show(top_up.channel)},
          {"wallet_id", context.show(top_up.wallet)},
          {"amount", top_up.amount.minor_units},
          {"currency", Context::show(top_up.amount.currency)},
          {"reference", Context::show(top_up.reference)},
          {"status", name_of(top_up.status)},
          {"cause", Context::show(top_up.cause)},
          {"batch_id", context.show(top_up.batch)},
          {"transfer_id", context.show(top_up.transfer)},
          {"payment_id", context.show(top_up.payment)},
          {"created_at", Context::show(top_up.created)},
          {"updated_at", Context::show(top_up.updated)}};
}

Command report_funding(Call& call) {
  return [report =
              treasury::FundingReport{
                  call.body.required("channel_id").id<wallets::ChannelId>(),
                  call.body.required("wallet_id").id<wallets::WalletId>(),
                  call.body.required("amount").amount(),
                  call.body.required("reference").label(wallets::Reference::capacity)}](
             Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    if (!sees_channel(change, report.channel)) {
      return not_found("channel", "channel_id");
    }
    const auto reported = treasury::report_top_up(flows, report, change.step);
    if (!reported) return base::fail(reported);
    return Success{reported->is_new ? 201 : 200,
                   top_up_json(change, change.step.at(flows.top_ups, reported->id))};
  };
}

Query list_top_ups(Call& call) {
  using Shown = treasury::TopUpStatus;
  return [paging = Paging::by_tenant(call),
          batch = call.query.optional("batch_id").id<treasury::FundingBatchId>(),
          status = call.query.optional("status").one_of(
              {Shown::uncleared, Shown::advanced, Shown::waiting, Shown::credited, Shown::returned,
               Shown::cancelled})](const View& view) {
    using treasury::List;
    const treasury::ListOwner owner =
        batch ? treasury::ListOwner{List::batch_top_ups, batch.number}
              : tenants_list(view, paging,
                             status == Shown::waiting ? List::waiting_top_ups : List::top_ups);
    return treasury_page<treasury::TopUp>(view, paging, owner, [&](const treasury::TopUp& top_up) {
      return !status || top_up.status == status ? Json(top_up_json(view, top_up)) : Json();
    });
  };
}

Query get_top_up(Call& call) {
  return [id = call.path_id<treasury::TopUpId>()](const View& view) -> Outcome {
    const auto top_up = view.find<treasury::TopUp>(id);
    if (!top_up) return not_found("top-up");
    return ok(top_up_json(view, *top_up));
  };
}

/// `act` takes the tables, the top-up's id, `with` and the step.
Command act_on_top_up(const Call& call, auto act, auto with) {
  return [id = call.path_id<treasury::TopUpId>(), act,
          with = std::move(with)](Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    if (change.find(flows.top_ups, id) == nullptr) return not_found("top-up");
    if (const auto done = act(flows, id, with, change.step); !done) return base::fail(done);
    return ok(top_up_json(change, change.step.at(flows.top_ups, id)));
  };
}

Command retry_funding(Call& call) {
  return act_on_top_up(call, treasury::credit_top_up, wallets::WalletId{});
}

Command assign_funding(Call& call) {
  return act_on_top_up(call, treasury::credit_top_up,
                       call.body.required("wallet_id").id<wallets::WalletId>());
}

Command return_funding(Call& call) {
  const auto creditor = read_bank_account(call.body.required("creditor"));
  return act_on_top_up(call, treasury::return_top_up,
                       treasury::seal_creditor(call.services.keys, creditor));
}

Command cancel_funding(Call& call) {
  return act_on_top_up(call, treasury::cancel_top_up,
                       call.body.required("cause").label(wallets::max_description_bytes));
}

}  // namespace

void add_top_up_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  router.command("POST", "/v1/top-ups", Permission::act_as_partner, report_funding).needs_key =
      true;
  router.query("GET", "/v1/top-ups", Permission::read, list_top_ups);
  router.query("GET", "/v1/top-ups/{id}", Permission::read, get_top_up);
  router.command("POST", "/v1/top-ups/{id}/retry", finance, retry_funding).needs_key = true;
  for (Route* route :
       {&router.command("POST", "/v1/top-ups/{id}/assign", finance, assign_funding),
        &router.command("POST", "/v1/top-ups/{id}/return", finance, return_funding),
        &router.command("POST", "/v1/top-ups/{id}/cancel", finance, cancel_funding)}) {
    route->needs_key = route->needs_second_operator = true;
  }
}

}  // namespace admin_api
