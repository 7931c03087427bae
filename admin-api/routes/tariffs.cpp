#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"

namespace admin_api {
namespace {

using wallets::FeePayer;
using wallets::Price;
using wallets::Tariff;
using wallets::TaxPayer;

Price read_price(const Field& field) {
  const auto units = [](const Field& of, std::string_view name) {
    return of.optional(name).integer(0, base::max_amount);
  };
  const auto bps = [](const Field& of) {
    return of.optional("bps").integer(0, wallets::basis_points);
  };
  Price price{.fixed = units(field, "fixed"),
              .bps = bps(field),
              .minimum = units(field, "minimum"),
              .maximum = units(field, "maximum")};
  for (const Field& band : field.optional("bands").items(Price::max_bands)) {
    price.bands.push_back({band.required("up_to").amount(), units(band, "fixed"), bps(band)});
  }
  return price;
}

JsonObject price_json(const Price& price) {
  JsonArray bands;
  for (const Price::Band& band : price.bands) {
    bands.push_back(JsonObject{{"up_to", band.up_to}, {"fixed", band.fixed}, {"bps", band.bps}});
  }
  return {{"fixed", price.fixed},
          {"bps", price.bps},
          {"bands", std::move(bands)},
          {"minimum", price.minimum},
          {"maximum", price.maximum}};
}

std::string_view status_at(const wallets::TariffSchedule& schedule, const Tariff& tariff,
                           base::Instant now) {
  if (schedule.at(now) == tariff.id) return "in_force";
  const bool is_to_come =
      tariff.effective_from > now && schedule.at(tariff.effective_from) == tariff.id;
  return is_to_come ? "scheduled" : "superseded";
}

JsonObject tariff_json(const Context& context, const Tariff& tariff, std::string_view status) {
  return {{"id", context.show(tariff.id)},
          {"tenant_id", context.show(tariff.tenant)},
          {"flow", name_of(tariff.flow)},
          {"currency", Context::show(tariff.currency)},
          {"channel_id", context.show(tariff.channel)},
          {"status", status},
          {"commission", price_json(tariff.commission)},
          {"third_party", price_json(tariff.third_party)},
          {"stamp_tax_bps", tariff.stamp_tax_bps},
          {"payer", name_of(tariff.payer)},
          {"tax_payer", name_of(tariff.tax_payer)},
          {"effective_from", Context::show(tariff.effective_from)},
          {"created_at", Context::show(tariff.created)}};
}

Command put_tariff(Call& call) {
  const Field& body = call.body;
  const Tariff asked{
      .flow = wallets::parse_flow(call.path("flow")).value_or(wallets::Flow::none),
      .currency = body.required("currency").currency(),
      .channel = body.optional("channel_id").id<wallets::ChannelId>(),
      .effective_from = body.optional("effective_from").instant(),
      .commission = read_price(body.required("commission")),
      .third_party = read_price(body.optional("third_party")),
      .stamp_tax_bps = body.optional("stamp_tax_bps").integer(0, wallets::basis_points),
      .payer = body.optional("payer")
                   .one_of({FeePayer::sender, FeePayer::receiver})
                   .value_or(FeePayer::sender),
      .tax_payer = body.optional("tax_payer")
                       .one_of({TaxPayer::customer, TaxPayer::tenant})
                       .value_or(TaxPayer::customer)};
  return [asked, slug = call.path(),
          names_partners_fee = body.mentions("third_party")](Change& change) -> Outcome {
    wallets::Tables& tables = change.services.issuing.wallets;
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    if (asked.flow == wallets::Flow::none) return not_found("flow", "flow");
    Tariff tariff = asked;
    tariff.tenant = *tenant;
    // The pool pays a partner's fee, so a tenant may neither raise it nor drop it.
    if (change.caller.tenant) {
      if (names_partners_fee) {
        return refuse(403, "FORBIDDEN", "third_party", "only the platform's staff set it");
      }
      const Tariff* before =
          find_tariff(tables, tariff.priced(), std::max(tariff.effective_from, change.step.now()));
      if (before != nullptr) tariff.third_party = before->third_party;
    }
    const auto id = wallets::add_tariff(tables, tariff, change.step);
    if (!id) return base::fail(id);
    const Tariff& added = tables.tariffs.at(*id);
    return ok(tariff_json(
        change, added,
        status_at(tables.tariff_schedules.at(added.priced()), added, change.step.now())));
  };
}

/// The wall clock, unless the store's time has run ahead of it.
base::Instant time_of(const View& view) {
  base::Instant now = base::wall_clock();
  view.stored.each<Tariff>(std::nullopt, tables::Order::descending, [&](const Tariff& newest) {
    now = std::max(now, newest.created);
    return false;
  });
  return now;
}

Query list_tariffs(Call& call) {
  return [paging = Paging(call), slug = call.path(),
          flow = read_flow(call.query.optional("flow"))](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return not_found("tenant");
    const base::Instant now = time_of(view);
    return Listing<Tariff>(view, paging,
                           [&](const Tariff& tariff) -> Json {
                             if (tariff.tenant != *tenant ||
                                 (flow != wallets::Flow::none && tariff.flow != flow))
                               return {};
                             const auto schedule =
                                 view.stored.at<wallets::TariffSchedule>(tariff.priced());
                             return tariff_json(view, tariff, status_at(schedule, tariff, now));
                           })
        .all();
  };
}

Query quote_fee(Call& call) {
  const Field& body = call.body;
  const wallets::Priced asked{.flow = read_flow(body.required("flow")),
                              .currency = body.required("currency").currency(),
                              .channel = body.optional("channel_id").id<wallets::ChannelId>()};
  return [asked, slug = body.optional("tenant_id").slug(),
          amount = body.required("amount").amount(),
          at = body.optional("at").instant()](const View& view) -> Outcome {
    const auto tenant = view.tenant_or_default(slug);
    if (!tenant) return base::fail(tenant);
    wallets::Priced priced = asked;
    priced.tenant = *tenant;
    if (!priced.channel)
      priced.channel = wallets::only_channel(view.stored, *tenant, priced.flow, priced.currency);
    const auto tariff = find_tariff(view.stored, priced, std::max(at, time_of(view)));
    const wallets::Charge charge = tariff ? tariff->charge_on(amount) : wallets::Charge{};
    // The bank's routes may borrow the tariff of `transfer`, but their sender always pays.
    const bool receiver_pays =
        charges_receiver(priced.flow) ||
        (tariff && tariff->payer == FeePayer::receiver && !is_partner_bank(priced.flow));
    return ok({{"flow", name_of(priced.flow)},
               {"amount", amount},
               {"currency", Context::show(priced.currency)},
               {"fee", charge_json(view, charge)},
               {"sender_pays", amount + (receiver_pays ? 0 : charge.total())},
               {"receiver_gets", amount - (receiver_pays ? charge.total() : 0)}});
  };
}

}  // namespace

void add_tariff_routes(Router& router) {
  router.command("PUT", "/v1/tenants/{id}/fees/{flow}", Permission::manage_fees, put_tariff)
      .needs_second_operator = true;
  router.query("GET", "/v1/tenants/{id}/fees", Permission::read, list_tariffs);
  router.query("POST", "/v1/quotes", Permission::read_customer, quote_fee);
}

}  // namespace admin_api
