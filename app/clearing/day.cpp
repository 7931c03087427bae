#include "app/clearing/day.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <ostream>

#include "base/id.hpp"
#include "base/money.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace app {
namespace closing {
namespace {

using boost::json::object;

/// One that has the same decimal places.
base::Currency currency_like(std::string_view code) {
  if (code.starts_with("USDC.")) return static_cast<base::Currency>(base::first_token_number + 1);
  if (code.starts_with("GAS.")) return static_cast<base::Currency>(base::first_gas_number + 1);
  return base::parse_currency(code).value_or(base::Currency::none);
}

/// In major units, with no currency.
std::string figure(const object& total, std::string_view name) {
  return base::format_major_units(
      {amount_in(total, name), currency_like(text_in(total, "currency"))});
}

std::string query_of(std::string_view date, std::string_view tenant) {
  std::string query = date.empty() ? "" : fmt::format("date={}", date);
  if (!tenant.empty()) query += fmt::format("{}tenant_id={}", query.empty() ? "" : "&", tenant);
  return query.empty() ? query : "?" + query;
}

/// As the API takes it.
base::Result<std::string> date_of(const DayOptions& options) {
  std::string word = base::to_lower(options.date);
  if (word.empty() || word == "today") return word;
  const auto instant = word.size() <= 10 ? base::parse_instant(options.date) : std::nullopt;
  if (instant) return base::format_date(std::chrono::floor<std::chrono::days>(*instant));
  return base::fail(base::ErrorCode::invalid_format, "date",
                    "must be today, or such as 2026-03-14");
}

void print_missing(const object& check, std::ostream& out) {
  const std::vector<object> missing = objects_in(check, "missing");
  out << fmt::format(
      fmt::runtime(missing.empty() ? "Nothing is missing for {}.\n" : "Missing for {}:\n"),
      text_in(check, "date"));
  for (const object& item : missing) {
    const std::string_view tenant = text_in(item, "tenant_id");
    out << base::printable(fmt::format(
               "  {:5} {:16} {}{}{}",
               is_set(item, "stops_close") && is_set(check, "needs_force") ? "STOPS" : "note",
               text_in(item, "kind"), tenant, tenant.empty() ? "" : ": ", text_in(item, "detail")))
        << '\n';
  }
}

std::string heading_of(const object& total) {
  if (const std::string_view code = text_in(total, "code"); !code.empty()) return std::string(code);
  const std::string role = text_at(total, "/roles/0");
  return role.empty() ? role : "(" + role + ")";
}

void print_day(const object& day, bool is_new, std::ostream& out) {
  const std::string_view tenant = text_in(day, "tenant_id");
  out << fmt::format(
      "\n{} {} for {}{}.\n", text_in(day, "date"), is_new ? "is closed" : "had been closed",
      tenant.empty() ? "the platform" : tenant, is_set(day, "forced") ? ", by force" : "");
  const std::vector<object> totals = objects_in(day, "general_ledger");
  constexpr std::string_view row = "  {:24} {:6} {:>16} {:>16} {:>16} {:>16}";
  if (!totals.empty())
    out << fmt::format(row, "Code", "", "Opening", "Debits", "Credits", "Closing") << '\n';
  for (const object& total : totals) {
    out << base::printable(fmt::format(row, heading_of(total), text_in(total, "currency"),
                                       figure(total, "opening"), figure(total, "debits"),
                                       figure(total, "credits"), figure(total, "closing")))
        << '\n';
  }
}

base::Result<> close(const DayOptions& options, std::string_view date, ApiClient& api,
                     std::ostream& out) {
  object asked{{"date", date}, {"force", options.force}};
  if (!options.tenant.empty()) asked["tenant_id"] = options.tenant;
  const std::string body = serialize(asked);
  std::optional<base::Error> refusal;
  bool has_day = false;
  const auto take = [&](std::string_view text) {
    const auto parsed = parse_object(text);
    refusal = parsed ? error_in(*parsed) : not_json();
    if (!parsed) return false;
    const object& line = *parsed;
    const boost::json::value* day = line.if_contains("day");
    if (day == nullptr || !day->is_object()) return false;
    has_day = true;
    if (options.json) out << serialize(*day) << '\n';
    if (!options.json && !options.csv) print_day(day->get_object(), is_set(line, "is_new"), out);
    return true;
  };
  auto streamed = api.stream({.path = "/v1/business-days/close",
                              .body = body,
                              .content_type = "application/json",
                              .on_line = take});
  if (refusal) return tl::unexpected(*refusal);
  if (streamed && !has_day) {
    return base::fail(base::ErrorCode::unavailable, api.settings().url,
                      "the answer does not show that the day was closed");
  }
  if (!streamed || !options.csv) return streamed;
  return api.stream(
      {.method = "GET",
       .path = "/v1/exports/general-ledger" + query_of(date, options.tenant),
       .on_line = [&](std::string_view line) { return !(out << line << '\n').fail(); }});
}

}  // namespace
}  // namespace closing

ExitStatus day_close(const DayOptions& options, ApiClient& api, const Streams& streams) {
  using base::ErrorCode;
  const auto date = closing::date_of(options);
  if (!date) return report(streams, date.error(), ExitStatus::wrong_usage);
  if (!options.tenant.empty() && !base::is_slug(options.tenant)) {
    return report(streams, {ErrorCode::invalid_value, "--tenant", std::string(base::slug_rule)},
                  ExitStatus::wrong_usage);
  }
  const auto check =
      api.get("/v1/business-days/missing" + closing::query_of(*date, options.tenant));
  if (!check) return report(streams, check.error());
  const bool is_stopped = is_set(*check, "needs_force") && !options.force;
  if (options.json && (options.dry_run || is_stopped)) {
    streams.out << serialize(*check) << '\n';
  } else if (!options.json) {
    closing::print_missing(*check, options.csv ? streams.err : streams.out);
  }
  if (is_stopped) {
    return report(streams, {ErrorCode::conflict, "",
                            "the day stays open: supply what stops its close, or use --force"});
  }
  if (options.dry_run) return ExitStatus::done;
  const auto closed = closing::close(options, text_in(*check, "date"), api, streams.out);
  return closed ? ExitStatus::done : report(streams, closed.error());
}

}  // namespace app
