#include "acquiring/days.hpp"
#include "acquiring/outbox.hpp"
#include "admin-api/acquiring/common.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "issuing/tables.hpp"

namespace admin_api::takings {
namespace {

JsonArray dues_json(const Context& context, const Dues& dues) {
  JsonArray all;
  for (const Due& due : dues) {
    all.push_back(JsonObject{
        {"tenant_id", context.show(due.tenant)},
        {"currency", Context::show(due.net.currency)},
        {"net", due.net.minor_units},
        {"credit_reference", due.credit ? Json(treasury::reference_of(due.credit)) : Json()},
        {"payment_id", context.show(due.payment)}});
  }
  return all;
}

template <class Where>
JsonObject counterparty_json(const Where& where, const Counterparty& other) {
  return {{"link", show_link(where, other.id.link)},
          {"pool_tenant_id", where.show(other.id.pool)},
          {"institution", Context::show(other.institution.view())},
          {"date", other.dues.empty() ? Json() : Json(base::format_date(other.date))},
          {"dues", dues_json(where, other.dues)},
          {"unanswered", other.open},
          {"closing", other.is_asked_to_close || other.closing != Closing::no},
          {"last_day_id", where.show(other.last_day)}};
}

template <class Where>
JsonObject day_json(const Where& where, const Day& day) {
  JsonArray totals;
  for (const auto& [ours, agreement, their_net] : day.totals) {
    totals.push_back(JsonObject{{"currency", Context::show(ours.currency)},
                                {"net", -ours.net()},
                                {"their_net", their_net ? Json(-*their_net) : Json()},
                                {"agreement", name_of(agreement)}});
  }
  return {{"id", where.show(day.id)},
          {"link", show_link(where, day.counterparty.link)},
          {"pool_tenant_id", where.show(day.counterparty.pool)},
          {"institution", Context::show(day.institution.view())},
          {"date", base::format_date(day.date)},
          {"dues", dues_json(where, day.dues)},
          {"totals", std::move(totals)},
          {"closed_at", Context::show(day.closed)},
          {"settled_at", Context::show(day.settled)}};
}

Query list_counterparties(Call& /*call*/) {
  return [](const View& view) {
    JsonArray all;
    view.stored.all<Counterparty>(
        [&](const Counterparty& other) { all.push_back(counterparty_json(view, other)); });
    return ok({{"data", std::move(all)}});
  };
}

issuing::SourceId find_link(const Change& change, std::string_view name) {
  const issuing::SourceByName* known = change.services.issuing.sources_by_name.find(name);
  return known != nullptr ? known->source : issuing::SourceId{};
}

Command close_counterpartys_day(Call& call) {
  const Field link = call.body.optional("link");
  const Field pool = call.body.optional("pool_tenant_id");
  if (static_cast<bool>(link) == static_cast<bool>(pool))
    link.refuse("or else pool_tenant_id is required", "REQUIRED");
  return [name = link.slug(), slug = pool.slug()](Change& change) -> Outcome {
    acquiring::Tables& tables = change.services.acquiring;
    const CounterpartyKey key{
        find_link(change, name),
        slug.empty() ? base::TenantId{} : change.tenant(slug).value_or(base::TenantId{})};
    if (tables.counterparties.find(key) == nullptr)
      return not_found("counterparty", slug.empty() ? "link" : "pool_tenant_id");
    ask_to_close_day(tables, key, change.step);
    change.target = name + slug;
    return ok(counterparty_json(change, tables.counterparties.at(key)));
  };
}

Query list_days(Call& call) {
  return [paging = Paging(call),
          institution = call.query.optional("institution").slug()](const View& view) {
    return Listing<Day>(view, paging,
                        [&](const Day& day) {
                          return institution.empty() || day.institution.view() == institution
                                     ? Json(day_json(view, day))
                                     : Json();
                        })
        .all();
  };
}

Query get_day(Call& call) {
  return [id = call.path_id<DayId>()](const View& view) -> Outcome {
    const auto day = view.find<Day>(id);
    if (!day) return not_found("day");
    return ok(day_json(view, *day));
  };
}

Command settle_counterpartys_day(Call& call) {
  return [id = call.path_id<DayId>(),
          account = read_bank_account(call.body.optional("account"))](Change& change) -> Outcome {
    const Day* found = change.find(change.services.acquiring.days, id);
    if (found == nullptr) return not_found("day");
    const auto day = settle_day(change.services.acquiring, *found, account, change.step);
    if (!day) return base::fail(day);
    return ok(day_json(change, *day));
  };
}

template <class Where>
JsonObject advice_json(const Where& where, const Advice& advice) {
  return {{"link", show_link(where, advice.id.link)},
          {"number", advice.id.number},
          {"topic", name_of(advice.topic)},
          {"payment_id", where.show(advice.payment)},
          {"day_id", where.show(advice.day)},
          {"stan", advice.message.trace.stan},
          {"refused_with", Context::show(advice.refused_with.view())},
          {"created_at", Context::show(base::Instant(advice.message.trace.sent))}};
}

/// Each link's oldest, which are those that hold up the rest.
Query list_stored_messages(Call& /*call*/) {
  return [](const View& view) {
    JsonArray all;
    view.stored.all<Counterparty>([&](const Counterparty& other) {
      std::uint64_t number = other.first_advice;
      for (std::size_t shown = 0; number != 0 && shown < Paging::max_limit; ++shown) {
        const auto advice = view.stored.at<Advice>({other.id.link, number});
        all.push_back(advice_json(view, advice));
        number = advice.next;
      }
    });
    return ok({{"data", std::move(all)}});
  };
}

Command drop_stored_message(Call& call) {
  return [link = call.body.required("link").slug(),
          number = call.body.required("number").integer(1, INT64_MAX),
          reason = call.body.required("reason").label(wallets::max_description_bytes)](
             Change& change) -> Outcome {
    acquiring::Tables& tables = change.services.acquiring;
    const Advice::Key key{find_link(change, link), static_cast<std::uint64_t>(number)};
    const Advice* advice = tables.advices.find(key);
    if (advice == nullptr) return not_found("stored message", "number");
    JsonObject dropped = advice_json(change, *advice);
    erase_advice(tables, key, change.step);
    change.target = link;
    change.reason = reason;
    return ok(std::move(dropped));
  };
}

}  // namespace

void add_counterparty_routes(Router& router) {
  constexpr Permission read = Permission::read_links;
  constexpr Permission finance = Permission::manage_funds;
  router.query("GET", "/v1/counterparties", read, list_counterparties);
  router.command("POST", "/v1/counterparties/close-day", finance, close_counterpartys_day);
  router.query("GET", "/v1/counterparty-days", read, list_days);
  router.query("GET", "/v1/counterparty-days/{id}", read, get_day);
  router.command("POST", "/v1/counterparty-days/{id}/settle", finance, settle_counterpartys_day)
      .needs_second_operator = true;
  router.query("GET", "/v1/stored-messages", read, list_stored_messages);
  router.command("POST", "/v1/stored-messages/drop", finance, drop_stored_message)
      .needs_second_operator = true;
}

}  // namespace admin_api::takings
