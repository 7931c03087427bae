#include "admin-api/clearing/interchange_json.hpp"
#include "admin-api/csv_export.hpp"
#include "admin-api/page.hpp"
#include "admin-api/routes/wallet_json.hpp"
#include "base/csv_writer.hpp"
#include "clearing/interchange/share.hpp"
#include "wallets/wallets.hpp"

// The terms of the share, and monthly statements.
namespace admin_api::interchange {
namespace {

using domain::Agreement;
using domain::Terms;

std::vector<Terms::Tier> read_tiers(const Field& list) {
  std::vector<Terms::Tier> tiers;
  for (const Field& item : list.items(Terms::max_tiers)) {
    const Field from = item.required("from_volume");
    const std::int64_t volume = from.integer(0, base::max_amount);
    if (tiers.empty() && volume != 0) from.refuse("must be 0 in the first tier");
    if (!tiers.empty() && volume <= tiers.back().from_volume) {
      from.refuse("must be above that of the tier before");
    }
    tiers.push_back(
        {volume,
         item.required("issuer_bps").integer(Terms::least_issuer_bps, Terms::most_issuer_bps)});
  }
  if (list && tiers.empty()) list.refuse("must have a tier");
  return tiers;
}

std::optional<Terms::Sponsor> read_sponsor(const Field& sponsor) {
  if (!sponsor) return std::nullopt;
  return Terms::Sponsor{sponsor.required("name").label(wallets::max_name_bytes),
                        sponsor.optional("bps").integer(0, domain::whole_bps),
                        sponsor.optional("fixed").integer(0, base::max_amount),
                        read_bank_account(sponsor.optional("pay_to"))};
}

JsonObject sponsor_json(const Terms::Sponsor& sponsor) {
  return {{"name", sponsor.name},
          {"bps", sponsor.bps},
          {"fixed", sponsor.fixed},
          {"pay_to", account_at_bank_json(sponsor.account)}};
}

JsonObject terms_json(const Context& context, const treasury::PoolKey& book, const Terms& terms) {
  JsonArray tiers;
  for (const Terms::Tier& tier : terms.tiers) {
    tiers.push_back(JsonObject{{"from_volume", tier.from_volume}, {"issuer_bps", tier.issuer_bps}});
  }
  return {
      {"tenant_id", context.show(book.tenant)},
      {"currency", Context::show(book.currency)},
      {"from_month", terms.from != domain::Month::none ? Json(format_month(terms.from)) : Json()},
      {"tiers", std::move(tiers)},
      {"sponsor", terms.sponsor ? Json(sponsor_json(*terms.sponsor)) : Json()}};
}

Command put_share_terms(Call& call) {
  const Field& body = call.body;
  return [slug = call.path(), currency = body.required("currency").currency(),
          terms = Terms{read_month(body.optional("from_month")), read_tiers(body.required("tiers")),
                        read_sponsor(body.optional("sponsor"))}](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return not_found("tenant");
    const treasury::PoolKey book{*tenant, currency};
    const auto put = put_terms(*change.services.clearing.interchange, book, terms, change.step);
    if (!put) return base::fail(put);
    return ok(terms_json(change, book, terms));
  };
}

Query list_share_terms(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return not_found("tenant");
    JsonArray all;
    view.stored.each<Agreement>(treasury::PoolKey{*tenant}, tables::Order::ascending,
                                [&](const Agreement& agreement) {
                                  if (agreement.id.tenant != *tenant) return false;
                                  for (const Terms& terms : agreement.terms) {
                                    all.push_back(terms_json(view, agreement.id, terms));
                                  }
                                  return true;
                                });
    return ok({{"data", std::move(all)}});
  };
}

JsonObject month_json(const Context& context, const domain::Statement& statement,
                      const std::optional<domain::Split>& split) {
  JsonArray lines;
  for (const domain::StatementLine& line : lines_of(statement.sums, split)) {
    lines.push_back(JsonObject{
        {"kind", line.kind}, {"amount", line.amount}, {"is_subtotal", line.is_subtotal}});
  }
  return {{"tenant_id", context.show(statement.id.tenant)},
          {"currency", Context::show(statement.id.currency)},
          {"month", format_month(statement.id.month)},
          {"status", statement.split ? "shared" : "open"},
          {"volume", statement.sums.volume},
          {"issuer_bps", split && split->issuer_bps != 0 ? Json(split->issuer_bps) : Json()},
          {"lines", std::move(lines)},
          {"sponsor_payment_id", context.show(statement.sponsor_payment)},
          {"shared_at", Context::show(statement.shared)}};
}

domain::Statement stored_month(const View& view, const domain::MonthKey& key) {
  return view.stored.find<domain::Statement>(key).value_or(domain::Statement{key});
}

/// An open month's is a forecast. The platform's own months are never shared.
std::optional<domain::Split> split_now(const View& view, const domain::Statement& statement) {
  if (!statement.id.tenant) return domain::Split{};
  return split_of(statement,
                  view.stored.find<Agreement>(statement.id.book()).value_or(Agreement{}));
}

Command share_month_now(Call& call) {
  return [asked = AskedMonth(call.body)](Change& change) -> Outcome {
    const auto key = asked.key(change);
    if (!key) return base::fail(key);
    clearing::Tables& all = change.services.clearing;
    const auto is_new = share_month(all, change.services.billing, *key, change.step);
    if (!is_new) return base::fail(is_new);
    const domain::Statement& statement = all.interchange->statements.at(*key);
    return Success{*is_new ? 201 : 200, month_json(change, statement, statement.split)};
  };
}

Query get_month(Call& call) {
  return [asked = AskedMonth(call.query)](const View& view) -> Outcome {
    const auto key = asked.key(view);
    if (!key) return base::fail(key);
    const domain::Statement statement = stored_month(view, *key);
    return ok(month_json(view, statement, split_now(view, statement)));
  };
}

Query list_months(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) -> Outcome {
    const auto tenant = view.tenant(paging.tenant);
    if (!tenant) return base::fail(tenant);
    std::optional<domain::MonthKey> from;
    if (paging.bookmarks.size() == 2) {
      from = {static_cast<domain::Month>(paging.from),
              {paging.bookmarks[0]},
              static_cast<base::Currency>(paging.bookmarks[1])};
    }
    Page page(paging);
    Bookmarks next;
    view.stored.each<domain::Statement>(from, tables::Order::descending, [&](const auto& row) {
      next = {row.id.tenant.number, static_cast<std::uint64_t>(row.id.currency)};
      return page.offer(static_cast<std::uint64_t>(row.id.month), [&] {
        if (*tenant && row.id.tenant != *tenant) return Json();
        return Json(month_json(view, row, split_now(view, row)));
      });
    });
    return page.finish(next);
  };
}

std::string month_csv(const View& view, const domain::Statement& statement,
                      base::CsvWriter::Style style) {
  base::CsvWriter csv(style);
  for (const char* heading :
       {"tenant_id", "month", "status", "line", "type", "amount", "currency"}) {
    csv.text(heading);
  }
  csv.end_row();
  const domain::MonthKey& key = statement.id;
  const wallets::Slug tenant = view.stored.at<wallets::Tenant>(key.tenant).slug;
  const auto row = [&](std::string_view kind, std::string_view type, std::int64_t amount) {
    csv.text(tenant.view()).text(format_month(key.month)).text(statement.split ? "shared" : "open");
    csv.text(kind).text(type).amount({amount, key.currency});
    csv.text(base::currency_code(key.currency)).end_row();
  };
  row("volume", "note", statement.sums.volume);
  for (const domain::StatementLine& line : lines_of(statement.sums, split_now(view, statement))) {
    row(line.kind, line.is_subtotal ? "subtotal" : "item", line.amount);
  }
  return csv.take();
}

Stream export_month(Call& call) {
  const base::CsvWriter::Style style = read_csv_style(call.query);
  return [asked = AskedMonth(call.query), style](Lines& lines) -> base::Result<void, Refusal> {
    base::Result<std::string> text;
    const auto read = lines.with_view([&](const View& view) {
      text = asked.key(view).map([&](const domain::MonthKey& key) {
        return month_csv(view, stored_month(view, key), style);
      });
    });
    if (!read) return base::fail(read);
    if (!text) return base::fail(text);
    lines.begin_file("text/csv; charset=utf-8",
                     fmt::format("interchange-{}-{}.csv", format_month(asked.month),
                                 base::currency_code(asked.currency)));
    lines.send_text(*text);
    return {};
  };
}

}  // namespace

void add_share_routes(Router& router) {
  using enum Permission;
  router.command("PUT", "/v1/tenants/{id}/interchange-terms", manage_funds, put_share_terms)
      .needs_second_operator = true;
  router.query("GET", "/v1/tenants/{id}/interchange-terms", read_books, list_share_terms);
  router.command("POST", "/v1/interchange/statements", manage_funds, share_month_now).needs_key =
      true;
  router.query("GET", "/v1/interchange/statements", read_books, list_months);
  router.query("GET", "/v1/interchange/statement", read_books, get_month);
  router.stream("GET", "/v1/interchange/statement/export", read_books, export_month);
}

}  // namespace admin_api::interchange
