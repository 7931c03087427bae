#include "admin-api/page.hpp"
#include "admin-api/routes/bank_statement_json.hpp"
#include "admin-api/routes/routes.hpp"
#include "treasury/statements/import.hpp"
#include "treasury/statements/report.hpp"

namespace admin_api {
namespace bank_statements {
namespace {

namespace bank = treasury::statements;
using bank::PostedStatement;

/// None if they are of several.
base::TenantId only_tenant(std::span<const PostedStatement> statements) {
  const auto other =
      std::ranges::adjacent_find(statements, std::ranges::not_equal_to(), &PostedStatement::tenant);
  return other == statements.end() ? statements.front().tenant : base::TenantId{};
}

base::Result<> post_file(Lines& lines, const bank::File& file) {
  const Services& services = lines.services;
  const auto imported =
      bank::import_file(services.store, services.keys, *services.jobs, file,
                        [&](std::uint64_t done, std::uint64_t rows) {
                          // Only once it is being posted, so that a refused file gets an ordinary
                          // error reply.
                          if (rows > 0)
                            lines.send({{"progress", JsonObject{{"done", done}, {"total", rows}}}});
                          return services.is_serving() && lines.is_open();
                        });
  if (!imported) return base::fail(imported);
  if (imported->job) {
    lines.target = services.ids.format(imported->job);
    lines.subject = only_tenant(imported->statements);
  }
  std::vector<JsonObject> shown;
  const auto read = lines.with_view([&](const View& view) {
    for (const PostedStatement& statement : imported->statements) {
      shown.push_back({{"statement", statement_json(view, statement)}});
    }
  });
  for (const JsonObject& line : shown) lines.send(line);
  return read;
}

Stream import_statements(Call& call) {
  const Field tenant = call.query.optional("tenant_id");
  const Field currency = tenant ? call.query.required("currency") : call.query.optional("currency");
  const bank::File file{
      .bytes = call.request.body,
      .hints = {currency.currency(),
                call.query.optional("decimal_mark").either<base::DecimalMark>("point", "comma"),
                call.query.optional("date_order").either<base::DateOrder>("dmy", "mdy")},
      .placement = {.accept_gap = call.query.optional("accept_gap").boolean(),
                    .today = std::chrono::floor<std::chrono::days>(base::wall_clock()),
                    .is_float = call.query.optional("card_float").boolean()},
      .dry_run = call.query.optional("dry_run").boolean()};
  return [file, slug = tenant.slug()](Lines& lines) -> base::Result<void, Refusal> {
    if (lines.services.jobs == nullptr) return not_found("job runner", "");
    base::Result<base::TenantId> owner;
    const auto read = lines.with_view([&](const View& view) { owner = view.tenant(slug); });
    if (!read) return base::fail(read);
    if (!owner) return base::fail(owner);
    bank::File placed = file;
    if (*owner) placed.placement.pool = treasury::PoolKey{*owner, file.hints.currency};
    if (const auto posted = post_file(lines, placed); !posted) return base::fail(posted);
    return {};
  };
}

Query list_statements(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const PostedStatement& it) { return statement_json(view, it); };
    return Listing<PostedStatement>(view, paging, show).all();
  };
}

Query get_statement(Call& call) {
  return [id = call.path_id<bank::StatementId>()](const View& view) -> Outcome {
    const auto statement = view.find<PostedStatement>(id);
    if (!statement) return not_found("statement");
    return ok(statement_json(view, *statement));
  };
}

Query list_lines(Call& call) {
  return [id = call.path_id<bank::StatementId>(),
          paging = Paging(call)](const View& view) -> Outcome {
    const auto statement = view.find<PostedStatement>(id);
    if (!statement) return not_found("statement");
    const auto show = [&](const bank::Line& line) { return line_json(view, line); };
    return Listing<bank::Line>(view, paging, show).of([&](Listing<bank::Line>::Offer offer) {
      for (auto next = paging.from != 0 ? bank::LineId{paging.from} : statement->last_line; next;) {
        const auto line = view.stored.at<bank::Line>(next);
        if (line.statement != id || !offer(next.number, line)) break;
        next = line.previous;
      }
    });
  };
}

JsonObject report_json(const View& view, const bank::Reconciliation& report) {
  JsonArray differences;
  for (const auto& [role, amount] : report.differences) {
    differences.push_back(JsonObject{
        {"name", bank::difference_name(role)}, {"role", name_of(role)}, {"amount", amount}});
  }
  const auto& last = report.statement;
  return {{"tenant_id", view.show(report.pool.tenant)},
          {"currency", Context::show(report.pool.currency)},
          {"bank_balance", report.bank_balance},
          {"statement_id", last ? view.show(last->id) : Json()},
          {"statement_date", last ? Json(base::format_date(last->closing_day)) : Json()},
          {"wallets", JsonObject{{"digital", report.digital_wallets},
                                 {"card", report.card_wallets},
                                 {"untyped", report.untyped_wallets},
                                 {"total", report.wallets()}}},
          {"differences", std::move(differences)},
          {"unexplained", report.unexplained()},
          {"agrees", report.unexplained() == 0}};
}

Query get_reconciliation(Call& call) {
  const Field at = call.query.optional("at");
  return [slug = call.query.optional("tenant_id").slug(),
          currency = call.query.optional("currency").currency(),
          time = at ? at.instant() : base::Instant::max()](const View& view) -> Outcome {
    const auto reports = view.tenant(slug).and_then(
        [&](base::TenantId tenant) { return bank::reconcile(view.stored, tenant, time); });
    if (!reports) return base::fail(reports);
    JsonArray pools;
    for (const bank::Reconciliation& report : *reports) {
      if (currency == base::Currency::none || report.pool.currency == currency)
        pools.push_back(report_json(view, report));
    }
    JsonArray floats;
    if (slug.empty() && !view.caller.tenant) {
      for (const auto& [own, at_bank, books] :
           bank::reconcile_floats(view.stored, *reports, time)) {
        if (currency != base::Currency::none && own != currency) continue;
        floats.push_back(JsonObject{{"currency", Context::show(own)},
                                    {"bank_balance", at_bank},
                                    {"books", books},
                                    {"difference", at_bank - books}});
      }
    }
    return ok({{"pools", std::move(pools)}, {"card_floats", std::move(floats)}});
  };
}

}  // namespace
}  // namespace bank_statements

void add_bank_statement_routes(Router& router) {
  Route& upload = router.stream("POST", "/v1/statements", Permission::manage_funds,
                                bank_statements::import_statements);
  upload.raw_body = true;
  upload.max_body_bytes = treasury::statements::max_file_bytes;
  router.query("GET", "/v1/statements", Permission::read_books, bank_statements::list_statements);
  router.query("GET", "/v1/statements/{id}", Permission::read_books,
               bank_statements::get_statement);
  router.query("GET", "/v1/statements/{id}/lines", Permission::read_books,
               bank_statements::list_lines);
  router
      .query("GET", "/v1/reconciliation", Permission::read_books,
             bank_statements::get_reconciliation)
      .slow = true;
}

}  // namespace admin_api
