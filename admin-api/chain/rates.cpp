#include "admin-api/chain/routes.hpp"
#include "chain/funding/tables.hpp"

namespace admin_api {
namespace {

constexpr std::chrono::seconds max_token_rate_life = std::chrono::days(366);

JsonObject token_rate_json(const chain::TokenRate& row, base::Instant now) {
  return {{"currency", Context::show(row.id)},
          {"price", chain::format_price(row.rate.price, row.id)},
          {"spread_bps", row.rate.spread_bps},
          {"set_at", Context::show(row.set_at)},
          {"valid_until", Context::show(row.valid_until)},
          {"is_stale", now >= row.valid_until}};
}

Command put_token_rate(Call& call) {
  const auto currency = base::parse_currency(call.path("currency")).value_or(base::Currency::none);
  const Field text = call.body.required("price");
  const auto price = chain::parse_price(text.text(64), currency);
  if (!base::is_known(currency)) {
    call.refuse({.field = "currency", .message = "must be an ISO 4217 currency, such as MZN"});
  } else if (text && !price) {
    text.refuse("must be what one USDC costs in major units, such as \"63.91\"");
  }
  const chain::Rate rate{
      price.value_or(0),
      static_cast<std::uint16_t>(
          call.body.optional("spread_bps").integer(0, chain::Rate::max_spread_bps))};
  const std::chrono::seconds life(
      call.body.required("valid_seconds").integer(1, max_token_rate_life.count()));
  return [currency, rate, life](Change& change) {
    const base::Instant now = change.step.now();
    const chain::TokenRate row{currency, rate, now, now + life};
    change.step.put(change.services.chains.rates, row);
    change.target = base::currency_code(currency);
    return ok(token_rate_json(row, now));
  };
}

Query list_token_rates(Call& /*call*/) {
  return [](const View& view) {
    JsonArray data;
    view.stored.all<chain::TokenRate>([&](const chain::TokenRate& row) {
      data.push_back(token_rate_json(row, base::wall_clock()));
    });
    return only_page(std::move(data));
  };
}

}  // namespace

void add_token_rate_routes(Router& router) {
  router.command("PUT", "/v1/token-rates/{currency}", Permission::manage_funds, put_token_rate);
  router.query("GET", "/v1/token-rates", Permission::read_links, list_token_rates);
}

}  // namespace admin_api
