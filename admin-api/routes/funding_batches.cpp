#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "treasury/flows/batches.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

constexpr std::size_t max_funding_body_bytes = std::size_t{4} << 20U;

JsonObject funding_batch_json(const Context& context, const treasury::FundingBatch& batch,
                              base::FunctionRef<treasury::Share(treasury::ShareId)> share_at) {
  JsonArray shares;
  for (const treasury::ShareId id : batch.shares) {
    const treasury::Share share = share_at(id);
    shares.push_back(JsonObject{
        {"tenant_id", context.show(share.tenant)},
        {"channel_id", context.show(share.channel)},
        {"amount", share.amount.minor_units},
        {"lines", share.lines},
        {"lines_cleared", share.cleared},
        {"credit_reference", share.credit ? Json(treasury::reference_of(share.credit)) : Json()}});
  }
  return {{"id", context.show(batch.id)},
          {"tenant_id", context.show(batch.tenant)},
          {"flow", name_of(batch.flow)},
          {"reference", batch.reference},
          {"status", name_of(batch.status)},
          {"total", batch.total.minor_units},
          {"currency", Context::show(batch.total.currency)},
          {"shares", std::move(shares)},
          {"created_at", Context::show(batch.created)}};
}

JsonObject funding_batch_json(const View& view, const treasury::FundingBatch& batch) {
  return funding_batch_json(
      view, batch, [&](treasury::ShareId id) { return view.stored.at<treasury::Share>(id); });
}

JsonObject funding_batch_json(Change& change, treasury::FundingBatchId batch) {
  treasury::FlowTables& flows = change.services.flows;
  return funding_batch_json(change, change.step.at(flows.batches, batch),
                            [&](treasury::ShareId id) { return change.step.at(flows.shares, id); });
}

/// From a body or a query.
treasury::NewFundingBatch read_funding_head(const Field& head) {
  using wallets::Flow;
  return {
      head.required("flow")
          .one_of({Flow::retail_cash_in, Flow::card_funding, Flow::qr_funding, Flow::direct_debit})
          .value_or(Flow::retail_cash_in),
      head.required("currency").currency(),
      head.required("reference").label(wallets::Reference::capacity),
      head.optional("total").amount(),
      head.optional("channel_id").id<wallets::ChannelId>(),
      head.optional("channel_name").text(wallets::max_name_bytes)};
}

treasury::FundingLine read_funding_line(const Field& item, wallets::Flow flow, std::size_t place) {
  treasury::FundingLine line{fmt::format("lines[{}]", place)};
  if (flow != wallets::Flow::retail_cash_in) {
    line.reference = item.required("reference").label(wallets::Reference::capacity);
    line.amount = item.optional("amount").amount();
    return line;
  }
  const Field wallet = item.required("wallet");
  const auto number =
      wallets::parse_friendly_id(wallets::wallet_letter, wallet.text(wallets::Reference::capacity));
  if (!number) wallet.refuse("is not a wallet's friendly id, or has a wrong digit");
  line.wallet = {number.value_or(0)};
  line.amount = item.required("amount").amount();
  return line;
}

Command recording_of(treasury::NewFundingBatch asked) {
  return [batch = std::move(asked)](Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    if (batch.channel && change.find(flows.wallets.channels, batch.channel) == nullptr) {
      return not_found("channel", "channel_id");
    }
    const auto id = treasury::record_batch(flows, batch, change.step);
    if (!id) return base::fail(id);
    return created(funding_batch_json(change, *id));
  };
}

Command record_funding_batch(Call& call) {
  treasury::NewFundingBatch batch = read_funding_head(call.body);
  for (const Field& item : call.body.required("lines").items(treasury::max_funding_lines)) {
    batch.lines.push_back(read_funding_line(item, batch.flow, batch.lines.size()));
  }
  return recording_of(std::move(batch));
}

Preparation record_funding_file(Call& call) {
  return [head = read_funding_head(call.query), csv = std::string_view(call.request.body)](
             const View& /*view*/) -> base::Result<Command, Refusal> {
    auto lines = treasury::read_funding_lines(csv, head.flow, head.currency);
    if (!lines) {
      std::vector<Fault> faults;
      for (const base::CsvError& error : lines.error()) {
        faults.push_back({fmt::format("line {}", error.line), error.text(), "INVALID_VALUE"});
      }
      return tl::unexpected(Refusal(422, std::move(faults)));
    }
    treasury::NewFundingBatch batch = head;
    batch.lines = *std::move(lines);
    return recording_of(std::move(batch));
  };
}

Query list_funding_batches(Call& call) {
  return [paging = Paging(call)](const View& view) {
    const auto show = [&](const treasury::FundingBatch& batch) {
      return Json(funding_batch_json(view, batch));
    };
    return Listing<treasury::FundingBatch>(view, paging, show).all();
  };
}

Query get_funding_batch(Call& call) {
  return [id = call.path_id<treasury::FundingBatchId>()](const View& view) -> Outcome {
    const auto batch = view.find<treasury::FundingBatch>(id);
    if (!batch) return not_found("batch");
    return ok(funding_batch_json(view, *batch));
  };
}

template <auto Act>
Command act_on_funding_batch(Call& call) {
  return [id = call.path_id<treasury::FundingBatchId>()](Change& change) -> Outcome {
    treasury::FlowTables& flows = change.services.flows;
    if (change.find(flows.batches, id) == nullptr) return not_found("batch");
    if (const auto done = Act(flows, id, change.step); !done) return base::fail(done);
    return ok(funding_batch_json(change, id));
  };
}

}  // namespace

void add_funding_batch_routes(Router& router) {
  constexpr Permission finance = Permission::manage_funds;
  Route& json = router.command("POST", "/v1/funding-batches", finance, record_funding_batch);
  Route& csv = router.prepared("POST", "/v1/funding-batches/csv", finance, record_funding_file);
  json.max_body_bytes = csv.max_body_bytes = max_funding_body_bytes;
  json.needs_key = csv.needs_key = csv.raw_body = true;
  router.query("GET", "/v1/funding-batches", finance, list_funding_batches);
  router.query("GET", "/v1/funding-batches/{id}", finance, get_funding_batch);
  Route& allocate = router.command("POST", "/v1/funding-batches/{id}/allocate", finance,
                                   act_on_funding_batch<treasury::allocate_batch>);
  allocate.needs_key = allocate.needs_second_operator = true;
  router.command("POST", "/v1/funding-batches/{id}/cancel", finance,
                 act_on_funding_batch<treasury::cancel_batch>);
}

}  // namespace admin_api
