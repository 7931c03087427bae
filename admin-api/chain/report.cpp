#include "admin-api/chain/evm_json.hpp"
#include "admin-api/chain/routes.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/offramp.hpp"
#include "chain/run/runner.hpp"

namespace admin_api {
namespace {

JsonArray unsold_json(const View& view, chain::ChainId id) {
  JsonArray unsold;
  view.stored.all<chain::AtOfframp>([&](const chain::AtOfframp& row) {
    if (row.id.chain != id || (row.tokens == 0 && row.fiat == 0)) return;
    unsold.push_back(JsonObject{{"tenant_id", view.show(row.id.tenant)},
                                {"currency", Context::show(row.id.currency)},
                                {"token_amount", row.tokens},
                                {"fiat", row.fiat}});
  });
  return unsold;
}

JsonObject chain_report_json(const View& view, const chain::Chain& on,
                             const chain::Report& report) {
  JsonArray lines;
  for (const chain::Report::Line& line : report.lines) {
    lines.push_back(JsonObject{{"subject", line.subject},
                               {"address", evm_json(line.address)},
                               {"ledger", line.ledger},
                               {"chain", line.chain},
                               {"agrees", line.agrees}});
  }
  JsonArray debts;
  for (const chain::Report::Debt& debt : report.debts) {
    debts.push_back(JsonObject{{"currency", Context::show(debt.amount.currency)},
                               {"amount", debt.amount.minor_units},
                               {"wallets", debt.wallets}});
  }
  return {{"name", on.name},
          {"agrees", report.agrees},
          {"block", report.block.number},
          {"block_hash", evm_json(report.block.hash)},
          {"lines", std::move(lines)},
          {"lines_left_out", report.lines_left_out},
          {"debts", std::move(debts)},
          {"at_offramp", unsold_json(view, on.id)},
          {"refund_fund", report.refund_fund},
          {"gas_spent_gwei", report.gas_spent_gwei}};
}

Query get_chain_report(Call& call) {
  return [name = call.path("name")](const View& view) -> Outcome {
    const auto on = chain::find_chain(view.stored, name);
    if (!on) return not_found("chain", "name");
    const auto report = view.services.runner.report(name);
    if (!report) return base::fail(report);
    return ok(chain_report_json(view, *on, *report));
  };
}

}  // namespace

void add_chain_report_route(Router& router) {
  router.query("GET", "/v1/chains/{name}/report", Permission::manage_funds, get_chain_report).slow =
      true;
}

}  // namespace admin_api
