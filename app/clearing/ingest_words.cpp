#include "app/clearing/ingest_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "app/replies.hpp"
#include "base/money.hpp"
#include "base/text.hpp"

namespace app {
namespace ingest_words {
namespace {

using Object = boost::json::object;

std::string words_in(const Object& object, std::string_view name) {
  std::string words = base::printable(text_in(object, name));
  std::ranges::replace(words, '_', ' ');
  return words;
}

base::Money money_of(const Object& money) {
  return {amount_in(money, "amount"),
          base::parse_currency(text_in(money, "currency")).value_or(base::Currency::none)};
}

std::string money_in(const Object& object, std::string_view name) {
  const boost::json::value* money = object.if_contains(name);
  if (money == nullptr || !money->is_object()) return "";
  return base::format_money(money_of(money->get_object()));
}

std::string table_line(std::string_view label, const Object& line, std::string_view amount) {
  return fmt::format("  {:<32}{:>9}{:>22}\n", label, count_in(line, "count"),
                     money_in(line, amount));
}

std::string headline(const Object& file) {
  const std::string_view outcome = text_in(file, "outcome");
  const std::uint64_t records = count_in(file, "records");
  const std::string name = base::printable(text_in(file, "name"));
  const std::string_view id = text_in(file, "id");
  return fmt::format("File {}of {} ({}): {} record{} {}{}.\n", name.empty() ? "" : name + " ",
                     base::printable(text_in(file, "date")), words_in(file, "form"), records,
                     records == 1 ? "" : "s",
                     outcome == "already_loaded" ? "already loaded"
                     : outcome == "checked"      ? "would be posted"
                                                 : "posted",
                     id.empty() ? "" : " as " + base::printable(id));
}

std::string totals(const Object& file) {
  std::string text;
  for (const Object& total : objects_in(file, "totals")) {
    const std::string label = fmt::format(
        "{}{}{}", words_in(total, "kind"), is_set(total, "is_reversal") ? " reversed" : "",
        text_in(total, "direction") == "credit" ? ", credit" : "");
    text += table_line(label, total, "settlement");
  }
  for (const Object& net : objects_in(file, "owed")) {
    const auto [amount, currency] = money_of(net);
    text += fmt::format("{} {}, after interchange.\n",
                        amount < 0 ? "The network owes" : "Owed to the network:",
                        base::format_money({amount < 0 ? -amount : amount, currency}));
  }
  return text;
}

std::string outcomes(const Object& file) {
  std::string text;
  for (const Object& tally : objects_in(file, "rules")) {
    const std::string rule = words_in(tally, "rule");
    text += table_line(rule == "none" ? "not matched" : "matched by " + rule, tally, "billing");
  }
  const std::uint64_t doubtful = count_in(file, "exceptions");
  text += doubtful == 0   ? "No item needs a person.\n"
          : doubtful == 1 ? "1 item needs a person:\n"
                          : fmt::format("{} items need a person:\n", doubtful);
  for (const Object& tally : objects_in(file, "doubts")) {
    text += table_line(words_in(tally, "doubt"), tally, "billing");
  }
  return text;
}

std::string warnings(const Object& file) {
  std::string text = is_set(file, "has_totals") ? "" : "It has no control totals to check.\n";
  std::uint64_t unlisted = count_in(file, "warning_count");
  if (const auto* list = file.if_contains("warnings"); list != nullptr && list->is_array()) {
    for (const boost::json::value& warning : list->get_array()) {
      if (!warning.is_string()) continue;
      text += "Warning: " + base::printable(warning.get_string()) + '\n';
      --unlisted;
    }
  }
  return unlisted > 0 ? text + fmt::format("There were {} more warnings.\n", unlisted) : text;
}

}  // namespace
}  // namespace ingest_words

std::string loaded_file_in_words(const boost::json::object& file) {
  using namespace ingest_words;
  if (text_in(file, "outcome") == "already_loaded") {
    return headline(file) + "Nothing was posted again.\n";
  }
  return headline(file) + totals(file) + outcomes(file) + warnings(file);
}

std::string gap_in_words(const boost::json::object& gap) {
  const std::uint64_t first = count_in(gap, "first");
  const std::uint64_t last = count_in(gap, "last");
  const std::string numbers =
      first == last ? fmt::format("file {}", first) : fmt::format("files {} to {}", first, last);
  return base::printable(fmt::format("There is a gap in the sequence: missing {} {} of series {}.",
                                     text_in(gap, "network"), numbers, text_in(gap, "series"))) +
         '\n';
}

}  // namespace app
