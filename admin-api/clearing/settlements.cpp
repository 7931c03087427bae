#include "admin-api/clearing/reports.hpp"
#include "admin-api/clearing/routes.hpp"
#include "admin-api/page.hpp"
#include "clearing/settlement/payment.hpp"
#include "clearing/tables.hpp"
#include "treasury/statements/rows.hpp"

namespace admin_api {
namespace settlements {
namespace {

namespace own = clearing::settlement;
using own::Settlement;
using own::Share;

std::string_view status_of(std::int64_t outstanding, std::int64_t paid) {
  if (outstanding != 0) return outstanding > 0 ? "payable" : "receivable";
  return paid > 0 ? "paid" : paid < 0 ? "received" : "nothing_due";
}

std::string rate_text(const std::optional<own::Rate>& rate, const Settlement& settlement) {
  return rate ? format_rate(*rate, settlement.cycle.currency) : "";
}

void add_sums(JsonObject& json, const own::Sums& sums, std::int64_t paid) {
  for (const auto& [name, member] : own::headings) {
    json[name] = JsonObject{{"count", (sums.*member).count}, {"amount", (sums.*member).amount}};
  }
  json["net"] = sums.net();
  json["paid"] = paid;
  json["outstanding"] = sums.net() - paid;
  json["status"] = status_of(sums.net() - paid, paid);
}

JsonObject exchange_json(const Settlement& settlement, const own::Exchange& exchange) {
  const auto rate = settlement.rate_for(exchange.currency);
  return {{"currency", Context::show(exchange.currency)},
          {"billed", exchange.billed},
          {"settled", exchange.settled},
          {"billing_rate", Context::show(rate_text(implied_rate(exchange), settlement))},
          {"rate", Context::show(rate_text(rate, settlement))},
          {"result", rate ? Json(exchange.result) : Json()}};
}

JsonObject share_json(const Context& context, const Settlement& settlement, const Share& share) {
  JsonObject json{{"tenant_id", context.show(share.id.tenant)}};
  add_sums(json, share.sums, share.paid);
  JsonArray exchanges;
  for (const own::Exchange& exchange : share.exchanges) {
    exchanges.push_back(exchange_json(settlement, exchange));
  }
  json["exchange"] = std::move(exchanges);
  return json;
}

JsonObject total_json(const Context& context, const Settlement& settlement) {
  const auto or_null = [](const auto& amount) { return amount ? Json(*amount) : Json(); };
  JsonObject json;
  add_sums(json, settlement.sums, settlement.paid);
  json["position"] = or_null(settlement.position);
  json["advice"] = or_null(settlement.advice);
  json["advice_reference"] = Context::show(settlement.advice_reference);
  json["difference"] = settlement.stated() ? Json(settlement.difference()) : Json();
  JsonArray payments;
  for (const own::Payment& payment : settlement.payments) {
    payments.push_back(
        JsonObject{{"line_id", context.show(treasury::statements::LineId{payment.line})},
                   {"date", base::format_date(payment.date)},
                   {"amount", payment.amount.minor_units},
                   {"currency", Context::show(payment.amount.currency)},
                   {"covered", payment.covered}});
  }
  json["payments"] = std::move(payments);
  return json;
}

/// For one tenant it has that share and no total.
JsonObject settlement_json(const Context& context, const Settlement& settlement,
                           base::TenantId only, base::FunctionRef<Share(Share::Key)> read) {
  JsonArray shares;
  for (const base::TenantId tenant : settlement.tenants) {
    if (only && tenant != only) continue;
    shares.push_back(share_json(context, settlement, read({settlement.id, tenant})));
  }
  return {{"id", context.show(settlement.id)},
          {"reference", own::reference_of(settlement.id)},
          {"date", base::format_date(settlement.cycle.date)},
          {"network", name_of(settlement.cycle.network)},
          {"currency", Context::show(settlement.cycle.currency)},
          {"total", only ? Json() : Json(total_json(context, settlement))},
          {"shares", std::move(shares)}};
}

JsonObject settlement_json(const View& view, const Settlement& settlement, base::TenantId only) {
  return settlement_json(view, settlement, only,
                         [&](Share::Key key) { return view.stored.at<Share>(key); });
}

Outcome changed(const Change& change, own::SettlementId id) {
  const own::Tables& rows = change.services.clearing.settlement;
  return ok(settlement_json(change, rows.settlements.at(id), {},
                            [&](Share::Key key) { return rows.shares.at(key); }));
}

bool concerns(const Settlement& settlement, base::TenantId only) {
  return !only || std::ranges::binary_search(settlement.tenants, only);
}

std::optional<clearing::Network> read_network(const Field& field) {
  using enum clearing::Network;
  return field.one_of({mastercard, visa, processor});
}

struct Filter {
  explicit Filter(const Call& call)
      : date(call.query.optional("date").date()),
        from(call.query.optional("from").date()),
        to(call.query.optional("to").date()),
        network(read_network(call.query.optional("network"))),
        currency(call.query.optional("currency").currency()) {}

  [[nodiscard]] bool admits(const Settlement& settlement, base::TenantId only) const {
    const own::Cycle& cycle = settlement.cycle;
    return cycle.date == date.value_or(cycle.date) && cycle.date >= from.value_or(cycle.date) &&
           cycle.date <= to.value_or(cycle.date) &&
           cycle.network == network.value_or(cycle.network) &&
           (currency == base::Currency::none || cycle.currency == currency) &&
           concerns(settlement, only);
  }

  std::optional<base::Date> date;
  std::optional<base::Date> from;
  std::optional<base::Date> to;
  std::optional<clearing::Network> network;
  base::Currency currency;
};

Query list(Call& call) {
  return [filter = Filter(call), paging = Paging::by_tenant(call)](const View& view) -> Outcome {
    const auto only = view.tenant(paging.tenant);
    if (!only) return base::fail(only);
    Page page(paging);
    const auto first = paging.first<own::SettlementId>();
    view.stored.each<Settlement>(first, tables::Order::descending, [&](const Settlement& it) {
      return page.offer(it.id.number, [&] {
        return filter.admits(it, *only) ? Json(settlement_json(view, it, *only)) : Json();
      });
    });
    return page.finish();
  };
}

Query get(Call& call) {
  return [id = call.path_id<own::SettlementId>()](const View& view) -> Outcome {
    const auto settlement = view.stored.find<Settlement>(id);
    if (!settlement || !concerns(*settlement, view.caller.tenant)) return not_found("settlement");
    return ok(settlement_json(view, *settlement, view.caller.tenant));
  };
}

Command enter_advice(Call& call) {
  const own::Cycle cycle{
      call.body.required("date").date().value_or(base::Date{}),
      read_network(call.body.required("network")).value_or(clearing::Network::none),
      call.body.required("currency").currency()};
  return [cycle, net = call.body.required("net").integer(-base::max_amount, base::max_amount),
          reference = call.body.optional("reference").label(64)](Change& change) -> Outcome {
    const auto id =
        own::enter_advice(change.services.clearing.settlement, cycle, net, reference, change.step);
    if (!id) return base::fail(id);
    return changed(change, *id);
  };
}

Command enter_rate(Call& call) {
  return
      [id = call.path_id<own::SettlementId>(), billed = call.body.required("currency").currency(),
       text = call.body.required("rate").text(32)](Change& change) -> Outcome {
        own::Tables& rows = change.services.clearing.settlement;
        const Settlement* settlement = rows.settlements.find(id);
        if (settlement == nullptr) return not_found("settlement");
        const auto rate = own::parse_rate(text, billed, settlement->cycle.currency);
        if (!rate) {
          return refuse(422, "INVALID_FORMAT", "rate",
                        "must be the price of one unit of the settlement currency, such as 63.91");
        }
        const auto entered = own::enter_rate(rows, id, *rate, change.step);
        if (!entered) return base::fail(entered);
        return changed(change, id);
      };
}

/// A row for each figure, so that a pivot table can add them up.
class Sheet {
 public:
  static constexpr std::string_view headings =
      "date network reference scope tenant line count amount currency rate";

  Sheet(base::CsvWriter& csv, const Settlement& settlement, std::string_view scope,
        std::string tenant)
      : csv_(csv), settlement_(settlement), scope_(scope), tenant_(std::move(tenant)) {}

  void write(const own::Sums& sums, std::int64_t paid) {
    for (const auto& [name, member] : own::headings) {
      row(name, std::to_string((sums.*member).count),
          {(sums.*member).amount, settlement_.cycle.currency}, "");
    }
    write("net", sums.net());
    write("paid", paid);
    write("outstanding", sums.net() - paid);
  }

  void write(const own::Exchange& exchange) {
    row("billed", "", {exchange.billed, exchange.currency},
        rate_text(implied_rate(exchange), settlement_));
    if (const auto rate = settlement_.rate_for(exchange.currency)) {
      row("exchange_result", "", {exchange.result, exchange.currency},
          rate_text(rate, settlement_));
    }
  }

  void write(std::string_view line, std::int64_t amount) {
    row(line, "", {amount, settlement_.cycle.currency}, "");
  }

 private:
  void row(std::string_view line, std::string_view count, base::Money money,
           std::string_view rate) {
    csv_.text(base::format_date(settlement_.cycle.date))
        .text(name_of(settlement_.cycle.network))
        .text(own::reference_of(settlement_.id))
        .text(scope_)
        .text(tenant_)
        .text(line)
        .text(count)
        .amount(money)
        .text(base::currency_code(money.currency))
        .text(rate)
        .end_row();
  }

  base::CsvWriter& csv_;
  const Settlement& settlement_;
  std::string_view scope_;
  std::string tenant_;
};

void write_rows(base::CsvWriter& csv, const View& view, const Settlement& settlement,
                base::TenantId only) {
  for (const base::TenantId tenant : settlement.tenants) {
    if (only && tenant != only) continue;
    const auto share = view.stored.at<Share>({settlement.id, tenant});
    Sheet sheet(csv, settlement, tenant ? "tenant" : "platform", reports::slug_of(view, tenant));
    sheet.write(share.sums, share.paid);
    for (const own::Exchange& exchange : share.exchanges) sheet.write(exchange);
  }
  if (only) return;
  Sheet sheet(csv, settlement, "total", "");
  sheet.write(settlement.sums, settlement.paid);
  if (settlement.position) sheet.write("position", *settlement.position);
  if (settlement.advice) sheet.write("advice", *settlement.advice);
  if (settlement.stated()) sheet.write("difference", settlement.difference());
}

Stream export_all(Call& call) {
  return [filter = Filter(call), slug = call.query.optional("tenant_id").slug(),
          style = reports::read_style(call)](Lines& lines) {
    const auto write = [&](const View& view, base::CsvWriter& csv) {
      return view.tenant(slug).map([&](base::TenantId only) {
        view.stored.all<own::SettlementsOfDay>([&](const own::SettlementsOfDay& day) {
          for (const own::SettlementId id : day.settlements) {
            const auto settlement = view.stored.at<Settlement>(id);
            if (filter.admits(settlement, only)) write_rows(csv, view, settlement, only);
          }
        });
      });
    };
    return reports::send_csv(lines, "network-settlements.csv", Sheet::headings, style, write);
  };
}

}  // namespace
}  // namespace settlements

void add_settlement_routes(Router& router) {
  using enum Permission;
  router.query("GET", "/v1/network-settlements", read_books, settlements::list);
  router.query("GET", "/v1/network-settlements/{id}", read_books, settlements::get);
  router.stream("GET", "/v1/exports/network-settlements", read_books, settlements::export_all);
  router.command("POST", "/v1/network-settlements/advices", manage_funds,
                 settlements::enter_advice);
  router
      .command("POST", "/v1/network-settlements/{id}/rates", manage_funds, settlements::enter_rate)
      .needs_key = true;
}

}  // namespace admin_api
