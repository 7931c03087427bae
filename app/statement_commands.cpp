#include "app/statement_commands.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <ostream>

#include "app/api_client.hpp"
#include "app/progress_bar.hpp"
#include "base/file.hpp"
#include "base/id.hpp"
#include "base/pan.hpp"
#include "base/text.hpp"
#include "treasury/statements/reading.hpp"

namespace app {
namespace {

namespace bank = treasury::statements;

/// The command line has checked the other two.
base::Result<bank::Hints> statement_hints(const StatementOptions& options) {
  const auto currency = base::parse_currency(options.currency);
  if (!currency && (!options.currency.empty() || !options.tenant.empty())) {
    return base::fail(base::ErrorCode::invalid_value, "--currency", "must be an ISO 4217 code");
  }
  if (!options.tenant.empty() && !base::is_slug(options.tenant)) {
    return base::fail(base::ErrorCode::invalid_value, "--tenant", std::string(base::slug_rule));
  }
  bank::Hints hints{currency.value_or(base::Currency::none)};
  if (options.decimal_mark == "point") hints.decimal_mark = base::DecimalMark::point;
  if (options.decimal_mark == "comma") hints.decimal_mark = base::DecimalMark::comma;
  if (options.date_order == "dmy") hints.date_order = base::DateOrder::day_first;
  if (options.date_order == "mdy") hints.date_order = base::DateOrder::month_first;
  return hints;
}

std::string entry_text(const bank::Entry& entry, bool reveal) {
  return reveal || !base::has_payment_card_number(entry.text) ? entry.text
                                                              : base::mask_pans_in(entry.text);
}

void print_statement_json(const bank::Statement& statement, bool reveal, std::ostream& out) {
  using boost::json::object;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? boost::json::value() : boost::json::value(text);
  };
  const auto balance = [&](const bank::Balance& it) {
    return object{{"amount", bank::format_amount(it.amount, it.currency)},
                  {"currency", or_null(it.currency)}};
  };
  boost::json::array entries;
  for (const bank::Entry& entry : statement.entries) {
    entries.push_back(object{{"date", base::format_date(entry.booked)},
                             {"value_date", base::format_date(entry.value)},
                             {"amount", bank::format_amount(entry.amount, entry.currency)},
                             {"currency", or_null(entry.currency)},
                             {"text", entry_text(entry, reveal)}});
  }
  out << boost::json::serialize(object{{"account", or_null(statement.account)},
                                       {"opening", balance(statement.opening)},
                                       {"closing", balance(statement.closing)},
                                       {"balanced", check_sum(statement).has_value()},
                                       {"entries", std::move(entries)}})
      << '\n';
}

void print_statement(const bank::Statement& statement, bool reveal, std::ostream& out) {
  const auto row = [&](base::Date day, std::int64_t amount, std::string_view currency,
                       std::string_view text) {
    out << fmt::format("{} {:3} {:>18}  {}\n", base::format_date(day), currency,
                       bank::format_amount(amount, currency), text);
  };
  const auto& [opening, closing] = std::tie(statement.opening, statement.closing);
  out << fmt::format("Statement ({}) {}\n", name_of(statement.format), statement.account);
  row(opening.date, opening.amount, opening.currency, "Opening balance");
  for (const bank::Entry& entry : statement.entries)
    row(entry.booked, entry.amount, entry.currency, entry_text(entry, reveal));
  row(closing.date, closing.amount, closing.currency, "Closing balance");
  const auto sum = check_sum(statement);
  out << (sum ? "It adds up." : "It does not add up: " + sum.error().message + ".") << "\n\n";
}

std::string statements_path(const StatementOptions& options, base::Currency currency) {
  std::string path =
      fmt::format("/v1/statements?dry_run={}&accept_gap={}", options.dry_run, options.accept_gap);
  if (currency != base::Currency::none) path += "&currency=" + base::currency_code(currency);
  if (!options.tenant.empty()) path += "&tenant_id=" + options.tenant;
  if (options.card_float) path += "&card_float=true";
  if (!options.decimal_mark.empty()) path += "&decimal_mark=" + options.decimal_mark;
  if (!options.date_order.empty()) path += "&date_order=" + options.date_order;
  return path;
}

std::string statement_in_words(const boost::json::object& statement, bool dry_run) {
  const std::string_view tenant = text_in(statement, "tenant_id");
  const std::string outcome = dry_run ? "would be posted"
                                      : fmt::format("posted, {} of them to suspense",
                                                    count_in(statement, "lines_suspended"));
  return base::printable(
      fmt::format("{} {} to {}: {} lines {}; {} had been imported before.",
                  tenant.empty() ? "card float" : tenant, text_in(statement, "currency"),
                  text_in(statement, "closing_date"), count_in(statement, "lines"), outcome,
                  count_in(statement, "known")));
}

}  // namespace

ExitStatus statements_inspect(const StatementOptions& options, const Streams& streams) {
  const auto hints = statement_hints(options);
  if (!hints) return report(streams, hints.error(), ExitStatus::wrong_usage);
  const auto statements =
      read_input(options, streams, bank::max_file_bytes).and_then([&](const std::string& bytes) {
        return bank::read_statements(bytes, *hints);
      });
  if (!statements) return report(streams, statements.error());
  for (const bank::Statement& statement : *statements) {
    (options.json ? print_statement_json : print_statement)(statement, options.reveal, streams.out);
  }
  return ExitStatus::done;
}

ExitStatus statements_import(const StatementOptions& options, ApiClient& api,
                             const Streams& streams) {
  const auto hints = statement_hints(options);
  if (!hints) return report(streams, hints.error(), ExitStatus::wrong_usage);
  const auto file = read_input(options, streams, bank::max_file_bytes);
  if (!file) return report(streams, file.error());
  ProgressBar bar(streams.err, is_terminal(streams.err));
  std::optional<base::Error> refusal;
  const auto take = [&](std::string_view text) {
    const auto line = parse_object(text);
    if (!line) {
      refusal = not_json();
      return false;
    }
    if (auto error = error_in(*line)) refusal = std::move(error);
    for (const auto& member : *line) {
      const boost::json::object* value = member.value().if_object();
      if (value == nullptr) continue;
      if (member.key() == "progress")
        bar.show("Posting", count_in(*value, "done"), count_in(*value, "total"));
      if (member.key() != "statement") continue;
      bar.clear();
      streams.out << (options.json ? boost::json::serialize(*value)
                                   : statement_in_words(*value, options.dry_run))
                  << '\n';
    }
    return true;
  };
  const auto streamed = api.stream({.path = statements_path(options, hints->currency),
                                    .body = *file,
                                    .content_type = "application/octet-stream",
                                    .on_line = take});
  bar.clear();
  if (refusal) return report(streams, *refusal);
  return streamed ? ExitStatus::done : report(streams, streamed.error());
}

}  // namespace app
