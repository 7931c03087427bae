#include <fmt/core.h>

#include <algorithm>

#include "base/csv_text.hpp"
#include "base/money.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements {
namespace {

std::size_t decimals_of(std::string_view currency) {
  const auto known = base::parse_currency(currency);
  return known ? static_cast<std::size_t>(base::exponent(*known)) : 2;
}

/// In any encoding, with any byte order mark.
bool looks_like_xml(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::size_t first = bytes.find_first_not_of("\xEF\xBB\xBF\xFE\xFF\0 \t\r\n"sv);
  return first != std::string_view::npos && bytes[first] == '<';
}

base::Result<Sheets> read_sheets(std::string_view bytes, const Hints& hints) {
  if (looks_like_xml(bytes)) return read_camt053(bytes);
  const auto text = base::decode_text(bytes);
  if (!text) return unreadable(fmt::format("line {}", text.error().line), text.error().cause);
  return looks_like_mt940(text->utf8) ? read_mt940(text->utf8) : read_csv(text->utf8, hints);
}

void append_page(Statement& whole, Statement page) {
  if (whole.flaw.empty()) whole.flaw = page.flaw;
  if (page.opening.amount != whole.closing.amount ||
      page.opening.currency != whole.closing.currency) {
    whole.flaw = "a page does not open with the balance that the page before it closed with";
  }
  std::ranges::move(page.entries, std::back_inserter(whole.entries));
  whole.closing = std::move(page.closing);
}

/// A page that comes alone is a statement of its own, since it has both its balances.
std::vector<Statement> join_pages(Sheets sheets) {
  std::vector<Statement> statements;
  bool is_open = false;
  for (Sheet& sheet : sheets) {
    if (is_open && sheet.continues && statements.back().account == sheet.statement.account) {
      append_page(statements.back(), std::move(sheet.statement));
    } else {
      statements.push_back(std::move(sheet.statement));
    }
    is_open = sheet.is_continued;
  }
  return statements;
}

}  // namespace

std::string_view name_of(Format format) {
  return base::name_among({"none", "mt940", "camt.053", "csv"}, format);
}

tl::unexpected<base::Error> unreadable(std::string place, std::string cause) {
  return base::fail(base::ErrorCode::invalid_format, std::move(place), std::move(cause));
}

tl::unexpected<base::Error> too_many_entries() {
  return base::fail(base::ErrorCode::limit_exceeded, "",
                    fmt::format("the file has more than {} entries or {} statements; split it",
                                max_file_entries, max_file_statements));
}

base::Result<std::int64_t> read_decimal(std::string_view text, std::string_view currency) {
  const std::size_t mark = std::min(text.find_first_of(".,"), text.size());
  std::string digits(text.substr(0, mark));
  std::string fraction(text.substr(std::min(mark + 1, text.size())));
  if (!base::all_digits(digits + fraction)) return unreadable("", "the amount is not a number");
  const std::size_t places = decimals_of(currency);
  if (fraction.find_first_not_of('0', places) != std::string::npos) {
    return unreadable("", fmt::format("the amount has more than {} decimals", places));
  }
  fraction.resize(places, '0');
  digits += fraction;
  digits.erase(0, digits.find_first_not_of('0'));
  const auto units = base::parse_digits("0" + digits);
  if (units && *units <= base::max_amount) return static_cast<std::int64_t>(*units);
  return base::fail(base::ErrorCode::limit_exceeded, "", "the amount is too large");
}

std::string format_amount(std::int64_t amount, std::string_view currency) {
  const std::size_t places = decimals_of(currency);
  std::string text = fmt::format("{:0{}}", std::abs(amount), places + 1);
  if (places > 0) text.insert(text.size() - places, ".");
  return amount < 0 ? "-" + text : text;
}

std::string tidy(std::string_view text) {
  std::string spaced;
  for (text = base::trim_blanks(text); !text.empty();) {
    const std::size_t blank = base::leading_blank_size(text);
    if (blank == 0 || !spaced.ends_with(' ')) spaced += blank == 0 ? text.front() : ' ';
    text.remove_prefix(std::max<std::size_t>(blank, 1));
  }
  return base::printable(spaced);
}

Nature nature_of(std::string_view code) {
  const std::string key = " " + base::column_key(code) + " ";
  const auto among = [&](std::string_view keys) { return keys.find(key) != keys.npos; };
  if (among(" chg com nchg ncom fchg fcom chrg comm fees fee charge charges comissao despesas ")) {
    return Nature::charge;
  }
  return among(" int nint fint intr interest juros ") ? Nature::interest : Nature::payment;
}

base::Result<std::vector<Statement>> read_statements(std::string_view bytes, const Hints& hints) {
  if (bytes.size() > max_file_bytes) {
    return base::fail(base::ErrorCode::limit_exceeded, "",
                      fmt::format("the file has more than {} bytes; split it", max_file_bytes));
  }
  return read_sheets(bytes, hints).map(join_pages);
}

base::Result<> check_sum(const Statement& statement) {
  const auto refuse = [](std::string why) {
    return base::fail(base::ErrorCode::invalid_value, "", std::move(why));
  };
  if (!statement.flaw.empty()) return refuse(statement.flaw);
  const std::string& currency = statement.opening.currency;
  if (statement.closing.currency != currency) {
    return refuse("its opening and closing balances are in different currencies");
  }
  // With these bounded, no sum of some of the entries can overflow.
  constexpr std::int64_t most_turnover = 1000 * base::max_amount;
  std::int64_t turnover = 0;
  std::int64_t sum = statement.opening.amount;
  for (const Entry& entry : statement.entries) {
    if (entry.currency != currency) return refuse("an entry is in another currency than its own");
    turnover += std::abs(entry.amount);
    if (turnover > most_turnover) return refuse("its entries add up to too much");
    sum += entry.amount;
  }
  if (sum == statement.closing.amount) return {};
  return refuse(fmt::format("its opening balance and entries give {}, but it closes with {}",
                            format_amount(sum, currency),
                            format_amount(statement.closing.amount, currency)));
}

}  // namespace treasury::statements
