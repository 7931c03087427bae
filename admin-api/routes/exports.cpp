#include "admin-api/csv_export.hpp"
#include "admin-api/routes/export_rows.hpp"
#include "admin-api/routes/routes.hpp"
#include "ledger/past.hpp"
#include "tables/seek.hpp"

namespace admin_api {
namespace {

using base::CsvWriter;

struct ExportRequest {
  std::string tenant;
  base::Instant since;
  std::optional<base::Instant> until;
  CsvWriter::Style style{};
};

ExportRequest read_export(const Call& call) {
  const Field until = call.query.optional("until");
  return {.since = call.query.optional("since").instant(),
          .until = until ? std::optional(until.instant()) : std::nullopt,
          .style = read_csv_style(call.query)};
}

template <class R>
void export_row(CsvWriter& csv, const View& view, const R& row, base::TenantId tenant) {
  if (!tenant || row.tenant == tenant) exports::write(csv, view, row);
}

void export_row(CsvWriter& csv, const View& view, const ledger::Posting& posting,
                base::TenantId tenant) {
  for (const ledger::Line& line : posting.lines) {
    if (tenant && view.stored.at<ledger::Account>(line.account).tenant != tenant) continue;
    exports::write(csv, view, posting, line);
  }
}

/// The rows that there were when it began, oldest first.
template <class R>
ExportSlice table_slices(const ExportRequest& asked, base::Instant R::* time) {
  using Key = tables::KeyOf<R>;
  return [asked, time, next = Key{}, end = Key{}](
             const View& view, CsvWriter& csv) mutable -> base::Result<bool, Refusal> {
    const auto tenant = view.tenant(asked.tenant);
    if (!tenant) return base::fail(tenant);
    if (!end) {
      next = tables::seek_time(view.stored, time, asked.since);
      end = tables::seek_time(view.stored, time, asked.until.value_or(base::Instant::max()));
    }
    std::size_t read = 0;
    view.stored.each<R>(next, tables::Order::ascending, [&](const R& row) {
      if (row.id >= end) return false;
      export_row(csv, view, row, *tenant);
      next = {row.id.number + 1};
      return ++read < export_slice_rows;
    });
    return read == export_slice_rows;
  };
}

template <class R>
void add_table_export(Router& router, std::string_view path, std::string_view headings,
                      base::Instant R::* time) {
  router.stream("GET", path, Permission::read_books, [=](Call& call) -> Stream {
    ExportRequest asked = read_export(call);
    asked.tenant = call.query.optional("tenant_id").slug();
    return [=](Lines& lines) {
      const std::string name = std::string(path.substr(path.rfind('/') + 1)) + ".csv";
      return send_export(lines, name, headings, asked.style, table_slices(asked, time));
    };
  });
}

/// Newest first, as an account's postings are chained.
ExportSlice statement_slices(const ExportRequest& asked, wallets::WalletId id) {
  return [asked, id, next = ledger::PostingId{}](
             const View& view, CsvWriter& csv) mutable -> base::Result<bool, Refusal> {
    if (!view.find<wallets::Wallet>(id)) return not_found("wallet");
    const auto account = view.stored.at<ledger::Account>(wallets::account_of(id));
    if (!next && asked.until) {
      const auto then =
          ledger::balance_at(view.stored, account, *asked.until - base::Instant::duration(1));
      if (!then) return base::fail(then);
      next = then->last_posting;
      if (!next) return false;
    }
    for (const auto& [posting, line] :
         ledger::statement(view.stored, account, next, export_slice_rows)) {
      if (posting.at < asked.since) return false;
      exports::write(csv, view, posting, line);
      next = line.previous;
    }
    return static_cast<bool>(next);
  };
}

Stream export_statement(Call& call) {
  return [asked = read_export(call), id = call.path_id<wallets::WalletId>()](Lines& lines) {
    return send_export(lines, "statement.csv", exports::line_headings, asked.style,
                       statement_slices(asked, id));
  };
}

}  // namespace

void add_export_routes(Router& router) {
  add_table_export(router, "/v1/exports/wallets", exports::wallet_headings,
                   &wallets::Wallet::created);
  add_table_export(router, "/v1/exports/transfers", exports::transfer_headings,
                   &wallets::Transfer::created);
  add_table_export(router, "/v1/exports/transactions", exports::transaction_headings,
                   &issuing::CardEvent::at);
  add_table_export(router, "/v1/exports/postings", exports::line_headings, &ledger::Posting::at);
  router.stream("GET", "/v1/wallets/{id}/statement/export", Permission::read, export_statement);
}

}  // namespace admin_api
