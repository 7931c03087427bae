#include "admin-api/clearing/reports.hpp"
#include "admin-api/clearing/routes.hpp"
#include "admin-api/routes/accounts.hpp"
#include "base/listing.hpp"
#include "clearing/settlement/day.hpp"
#include "clearing/tables.hpp"
#include "ledger/calendar.hpp"
#include "store/store.hpp"

namespace admin_api {
namespace business_days {
namespace {

namespace own = clearing::settlement;
using own::ClosedDay;
using own::LedgerCodes;

struct Asked {
  explicit Asked(const Field& fields) : slug(fields.optional("tenant_id").slug()) {
    const Field field = fields.optional("date");
    is_today = field.text(32) == "today";
    if (!is_today) date = field.date();
  }

  std::string slug;
  std::optional<base::Date> date;
  bool is_today = false;
};

struct Day {
  base::Date date;
  own::Books books;
  own::Books open;  ///< Those in which it has not been closed.
};

/// With no date, it is the last that has ended.
base::Result<Day> day_of(const View& view, const Asked& asked) {
  const auto only = view.tenant(asked.slug);
  if (!only) return base::fail(only);
  Day day{.books = own::books_of(view.stored, *only)};
  const base::Date today = own::today_in(view.stored, day.books, base::wall_clock());
  day.date = asked.date.value_or(asked.is_today ? today : today - std::chrono::days(1));
  if (day.date > today) {
    return base::fail(base::ErrorCode::invalid_value, "date",
                      "has not begun; the business date is " + base::format_date(today));
  }
  for (const base::TenantId tenant : day.books) {
    if (!view.stored.find<ClosedDay>({tenant, day.date})) day.open.push_back(tenant);
  }
  return day;
}

JsonArray missing_json(const View& view, std::span<const own::Missing> missing) {
  JsonArray items;
  for (const auto& [lack, tenant, detail] : missing) {
    if (!view.caller.sees(tenant)) continue;
    items.push_back(JsonObject{{"kind", name_of(lack)},
                               {"tenant_id", view.show(tenant)},
                               {"detail", Context::show(detail)},
                               {"stops_close", stops_close(lack)}});
  }
  return items;
}

bool is_stopped(std::span<const own::Missing> missing) {
  return !missing.empty() && stops_close(missing.front().lack);
}

JsonObject figures_json(JsonObject json, const own::DayLine& line) {
  json["currency"] = Context::show(line.currency);
  json["opening"] = line.opening();
  json["debits"] = line.debits;
  json["credits"] = line.credits;
  json["closing"] = line.closing;
  return json;
}

std::vector<own::CodeTotal> totals_of(const View& view, const ClosedDay& day) {
  return totals_by_code(day,
                        view.stored.find<LedgerCodes>({day.id.tenant}).value_or(LedgerCodes{}));
}

JsonObject day_json(const View& view, const ClosedDay& day) {
  JsonArray lines;
  for (const own::DayLine& line : day.lines) {
    lines.push_back(figures_json({{"role", name_of(line.role)}}, line));
  }
  JsonArray totals;
  for (const own::CodeTotal& total : totals_of(view, day)) {
    JsonArray roles;
    for (const ledger::Role role : total.roles) roles.emplace_back(name_of(role));
    totals.push_back(figures_json(
        {{"code", Context::show(total.code)}, {"roles", std::move(roles)}}, total.sum));
  }
  return {{"tenant_id", view.show(day.id.tenant)},      {"date", base::format_date(day.id.date)},
          {"closed_at", Context::show(day.closed)},     {"forced", is_stopped(day.missing)},
          {"missing", missing_json(view, day.missing)}, {"trial_balance", std::move(lines)},
          {"general_ledger", std::move(totals)}};
}

base::Result<std::ptrdiff_t> files_in(const std::filesystem::path& folder,
                                      std::string_view but_for) {
  const auto counts = [&](const std::filesystem::directory_entry& entry) {
    const std::string name = entry.path().filename();
    std::error_code gone;
    return entry.is_regular_file(gone) && !name.starts_with('.') && !name.ends_with(but_for);
  };
  return base::list_folder_if_there(folder).map(
      [&](const auto& entries) { return std::ranges::count_if(entries, counts); });
}

/// Empty if nothing is left there.
std::string left_in(const std::filesystem::path& inbox) {
  const auto waiting = files_in(inbox, "~");
  const auto refused = files_in(inbox / "refused", ".txt");
  if (!waiting || !refused) return "the inbox: " + (waiting ? refused : waiting).error().message;
  if (*waiting + *refused == 0) return "";
  return fmt::format("files in the inbox: {} waiting, and {} refused", *waiting, *refused);
}

/// The store knows nothing of a file that has not passed its checks.
std::vector<own::Missing> all_missing(const View& view, const own::Books& books, base::Date date) {
  std::vector<own::Missing> missing = own::find_missing(view.stored, books, date);
  const std::filesystem::path& inbox = view.services.clearing_inbox;
  if (inbox.empty()) return missing;
  if (std::string left = left_in(inbox); !left.empty())
    missing.push_back({own::Lack::inbox, {}, std::move(left)});
  return missing;
}

Query check(Call& call) {
  return [asked = Asked(call.query)](const View& view) -> Outcome {
    const auto day = day_of(view, asked);
    if (!day) return base::fail(day);
    const auto missing = all_missing(view, day->open.empty() ? day->books : day->open, day->date);
    return ok({{"date", base::format_date(day->date)},
               {"closed", day->open.empty()},
               {"needs_force", !day->open.empty() && is_stopped(missing)},
               {"missing", missing_json(view, missing)}});
  };
}

/// Each stage has a snapshot or a step of its own, so the writer never waits for the reading.
class Closing {
 public:
  explicit Closing(Lines& lines) : lines_(lines), services_(lines.services) {}

  base::Result<> run(const Asked& asked, bool is_forced) {
    return with_view([&](const View& view) { return prepare(view, asked, is_forced); })
        .and_then([&] { return day_.open.empty() ? base::Result<>() : end_and_freeze(); })
        .and_then([&] { return answer(); });
  }

 private:
  base::Result<> with_view(base::FunctionRef<base::Result<>(const View&)> use) {
    base::Result<> used;
    const auto read = lines_.with_view([&](const View& view) { used = use(view); });
    return read ? used : read;
  }

  base::Result<> prepare(const View& view, const Asked& asked, bool is_forced) {
    auto day = day_of(view, asked);
    if (!day) return base::fail(day);
    day_ = *std::move(day);
    lines_.target = base::format_date(day_.date);
    lines_.subject = day_.books.front();
    if (day_.open.empty()) return {};
    missing_ = all_missing(view, day_.open, day_.date);
    if (is_forced || !is_stopped(missing_)) return {};
    return base::fail(base::ErrorCode::conflict, "force",
                      fmt::format("is needed, because of {}: {}", name_of(missing_.front().lack),
                                  missing_.front().detail));
  }

  base::Result<> end_and_freeze() {
    own::Tables& rows = services_.clearing.settlement;
    for (const base::TenantId tenant : day_.open) {
      auto ended = services_.store.run([&](tables::Step& step) {
        ledger::end_business_date(rows.ledger, tenant, day_.date, step);
      });
      if (!ended) return ended;
    }
    std::map<base::TenantId, std::vector<own::DayLine>> read;
    auto done = with_view([&](const View& view) {
      return own::lines_of_day(view.stored, day_.open, day_.date).map([&](auto&& lines) {
        read = std::forward<decltype(lines)>(lines);
      });
    });
    for (const base::TenantId tenant : day_.open) {
      if (!done) break;
      const ClosedDay day{.id = {tenant, day_.date}, .lines = std::move(read[tenant])};
      done = services_.store.run([&](tables::Step& step) { freeze(rows, day, missing_, step); });
    }
    return done;
  }

  base::Result<> answer() {
    std::vector<JsonObject> days;
    auto read = with_view([&](const View& view) {
      for (const base::TenantId tenant : day_.books) {
        days.push_back({{"day", day_json(view, view.stored.at<ClosedDay>({tenant, day_.date}))},
                        {"is_new", std::ranges::binary_search(day_.open, tenant)}});
      }
      return base::Result<>();
    });
    for (const JsonObject& day : days) lines_.send(day);
    return read;
  }

  Lines& lines_;
  const Services& services_;
  Day day_;
  std::vector<own::Missing> missing_;
};

Stream close(Call& call) {
  static_cast<void>(call.body.required("date"));  // A close cannot be undone.
  return [asked = Asked(call.body), is_forced = call.body.optional("force").boolean()](
             Lines& lines) -> base::Result<void, Refusal> {
    if (const auto closed = Closing(lines).run(asked, is_forced); !closed)
      return base::fail(closed);
    return {};
  };
}

base::Result<std::vector<ClosedDay>> closed_days(const View& view, const Asked& asked) {
  const auto day = day_of(view, asked);
  if (!day) return base::fail(day);
  std::vector<ClosedDay> days;
  for (const base::TenantId tenant : day->books) {
    if (auto one = view.stored.find<ClosedDay>({tenant, day->date}))
      days.push_back(*std::move(one));
  }
  if (days.empty()) {
    return base::fail(base::ErrorCode::not_found, "date", "that day has not been closed");
  }
  // A part must not pass for the whole. A tenant that came later had no such day.
  for (const base::TenantId tenant : day->open) {
    if (tenant && view.stored.at<wallets::Tenant>(tenant).created > days.front().closed) continue;
    return base::fail(base::ErrorCode::conflict, "date",
                      fmt::format("it is still open for {}; close it, or give a tenant_id",
                                  tenant ? reports::slug_of(view, tenant) : "the platform"));
  }
  return days;
}

Query get_closed(Call& call) {
  return [asked = Asked(call.query)](const View& view) -> Outcome {
    const auto days = closed_days(view, asked);
    if (!days) return base::fail(days);
    JsonArray data;
    for (const ClosedDay& day : *days) data.push_back(day_json(view, day));
    return ok({{"data", std::move(data)}});
  };
}

void write_totals(base::CsvWriter& csv, const View& view, const ClosedDay& day) {
  const std::string tenant = reports::slug_of(view, day.id.tenant);
  for (const auto& [code, roles, sum] : totals_of(view, day)) {
    std::string names;
    for (const ledger::Role role : roles)
      names.append(names.empty() ? "" : " ").append(name_of(role));
    csv.text(base::format_date(day.id.date)).text(tenant).text(code).text(names);
    csv.text(base::currency_code(sum.currency));
    for (const std::int64_t amount : {sum.opening(), sum.debits, sum.credits, sum.closing}) {
      csv.amount({amount, sum.currency});
    }
    csv.end_row();
  }
}

Stream export_totals(Call& call) {
  return [asked = Asked(call.query), style = reports::read_style(call)](Lines& lines) {
    const auto write = [&](const View& view, base::CsvWriter& csv) {
      return closed_days(view, asked).map([&](const std::vector<ClosedDay>& days) {
        for (const ClosedDay& day : days) write_totals(csv, view, day);
      });
    };
    return reports::send_csv(lines, "general-ledger.csv",
                             "date tenant code roles currency opening debits credits closing",
                             style, write);
  };
}

Outcome codes_json(const Context& context, const LedgerCodes& all) {
  JsonArray codes;
  for (const auto& [role, currency, code] : all.codes) {
    codes.push_back(
        JsonObject{{"role", name_of(role)}, {"currency", Context::show(currency)}, {"code", code}});
  }
  return ok({{"tenant_id", context.show(all.id.tenant)}, {"codes", std::move(codes)}});
}

std::vector<own::LedgerCode> read_codes(const Field& list) {
  std::vector<own::LedgerCode> codes;
  for (const Field& item : list.items(LedgerCodes::max_codes)) {
    const Field name = item.required("role");
    own::LedgerCode code{parse_account_role(name.text(40)).value_or(ledger::Role::none),
                         item.optional("currency").currency(),
                         item.required("code").label(LedgerCodes::max_code_bytes)};
    if (code.role == ledger::Role::none) name.refuse("must be a role of the chart of accounts");
    for (const own::LedgerCode& other : codes) {
      if (other.role != code.role || other.currency != code.currency) continue;
      name.refuse("has a code already");
    }
    codes.push_back(std::move(code));
  }
  return codes;
}

Command put_codes(Call& call) {
  return [slug = call.body.optional("tenant_id").slug(),
          codes = read_codes(call.body.required("codes"))](Change& change) -> Outcome {
    const auto tenant = change.tenant(slug);
    if (!tenant) return base::fail(tenant);
    const LedgerCodes all{{*tenant}, codes};
    change.step.put(change.services.clearing.settlement.ledger_codes, all);
    return codes_json(change, all);
  };
}

Query get_codes(Call& call) {
  return [slug = call.query.optional("tenant_id").slug()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return base::fail(tenant);
    return codes_json(view,
                      view.stored.find<LedgerCodes>({*tenant}).value_or(LedgerCodes{{*tenant}}));
  };
}

}  // namespace
}  // namespace business_days

void add_business_day_routes(Router& router) {
  using enum Permission;
  router.query("GET", "/v1/business-days/missing", manage_funds, business_days::check).slow = true;
  router.stream("POST", "/v1/business-days/close", manage_funds, business_days::close);
  router.query("GET", "/v1/business-days/closed", read_books, business_days::get_closed);
  router.stream("GET", "/v1/exports/general-ledger", read_books, business_days::export_totals);
  router.command("PUT", "/v1/ledger-codes", manage_fees, business_days::put_codes);
  router.query("GET", "/v1/ledger-codes", read_books, business_days::get_codes);
}

}  // namespace admin_api
