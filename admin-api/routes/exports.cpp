#include <ranges>

#include "admin-api/routes/export_rows.hpp"
#include "admin-api/routes/routes.hpp"
#include "ledger/past.hpp"
#include "store/store.hpp"
#include "tables/seek.hpp"

namespace admin_api {
namespace {

using base::CsvWriter;

constexpr std::size_t export_slice_rows = 1'000;

struct ExportRequest {
  std::string tenant;
  base::Instant since;
  std::optional<base::Instant> until;
  CsvWriter::Style style{};
};

enum class ExportSeparator : std::uint8_t { comma, semicolon };
std::string_view name_of(ExportSeparator separator) {
  return separator == ExportSeparator::comma ? "comma" : "semicolon";
}

ExportRequest read_export(const Call& call) {
  const Field until = call.query.optional("until");
  const auto separator =
      call.query.optional("separator").one_of({ExportSeparator::comma, ExportSeparator::semicolon});
  return {.since = call.query.optional("since").instant(),
          .until = until ? std::optional(until.instant()) : std::nullopt,
          .style = separator == ExportSeparator::semicolon ? CsvWriter::Style::semicolon
                                                           : CsvWriter::Style::comma};
}

/// Writes some rows, and returns whether more are left.
using ExportSlice = std::function<base::Result<bool, Refusal>(const View&, CsvWriter&)>;

/// Each slice has a snapshot of its own, which has ended before the client is waited for.
base::Result<void, Refusal> send_export(Lines& lines, std::string_view name,
                                        std::string_view headings, CsvWriter::Style style,
                                        const ExportSlice& slice) {
  CsvWriter csv(style);
  for (const auto heading : std::views::split(headings, ' ')) {
    csv.text(std::string_view(heading.begin(), heading.end()));
  }
  csv.end_row();
  for (bool is_first = true;; is_first = false) {
    base::Result<bool, Refusal> more;
    const auto read = lines.services.store.read([&](const tables::Reader& stored) {
      more = slice(View(lines.services, lines.caller, stored), csv);
    });
    if (!read) return base::fail(read);
    if (!more) return tl::unexpected(more.error());
    if (is_first) lines.begin_file("text/csv; charset=utf-8", name);
    const std::string rows = csv.take();
    if (!lines.is_open() || (!rows.empty() && !lines.send_text(rows))) {
      return refuse(503, "UNAVAILABLE", "", "the export was cut short");
    }
    if (!*more) return {};
  }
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
