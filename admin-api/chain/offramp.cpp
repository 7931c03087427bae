#include "admin-api/chain/routes.hpp"
#include "admin-api/page.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/tables.hpp"

namespace admin_api {
namespace {

JsonObject offramp_payment_json(const Context& context, const chain::OfframpPayment& payment,
                                std::string_view chain_name, treasury::CreditStatus status) {
  return {{"id", context.show(payment.id)},
          {"chain", chain_name},
          {"tenant_id", context.show(payment.tenant)},
          {"token_amount", payment.tokens},
          {"amount", payment.amount.minor_units},
          {"currency", Context::show(payment.amount.currency)},
          {"gain", payment.gain},
          {"credit_id", context.show(payment.credit)},
          {"reference", treasury::reference_of(payment.credit)},
          {"status", name_of(status)},
          {"created_at", Context::show(payment.created)}};
}

struct OfframpAdvice {
  std::string tenant;
  std::int64_t tokens = 0;
  base::Money paid;
};

Outcome enter_advice(Change& change, const chain::Chain& on, const OfframpAdvice& advice) {
  const auto tenant = change.tenant_or_default(advice.tenant);
  if (!tenant) return base::fail(tenant);
  chain::Tables& tables = change.services.chains;
  const auto id = enter_offramp_payment(tables, {on.id, *tenant, advice.paid.currency},
                                        advice.tokens, advice.paid.minor_units, change.step);
  if (!id) return base::fail(id);
  return created(offramp_payment_json(change, change.step.at(tables.offramp_payments, *id), on.name,
                                      treasury::CreditStatus::expected));
}

Preparation create_offramp_payment(Call& call) {
  const OfframpAdvice advice{
      call.body.optional("tenant_id").slug(),
      call.body.required("token_amount").amount(),
      {call.body.required("amount").amount(), call.body.required("currency").currency()}};
  return [advice, name = call.path("name")](const View& view) -> base::Result<Command, Refusal> {
    const auto on = chain::find_chain(view.stored, name);
    if (!on) return not_found("chain", "name");
    return [advice, on = *on](Change& change) { return enter_advice(change, on, advice); };
  };
}

Query list_offramp_payments(Call& call) {
  return [paging = Paging::by_tenant(call), name = call.path("name")](const View& view) -> Outcome {
    const auto on = chain::find_chain(view.stored, name);
    if (!on) return not_found("chain", "name");
    const auto show = [&, id = on->id](const chain::OfframpPayment& payment) -> Json {
      if (payment.chain != id) return {};
      return offramp_payment_json(view, payment, name,
                                  view.stored.at<treasury::ExpectedCredit>(payment.credit).status);
    };
    return Listing<chain::OfframpPayment>(view, paging, show).all();
  };
}

}  // namespace

void add_offramp_routes(Router& router) {
  constexpr std::string_view path = "/v1/chains/{name}/offramp-payments";
  router.prepared("POST", path, Permission::manage_funds, create_offramp_payment).needs_key = true;
  router.query("GET", path, Permission::manage_funds, list_offramp_payments);
}

}  // namespace admin_api
