#include <fmt/core.h>

#include <algorithm>

#include "base/csv_text.hpp"
#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements {
namespace {

/// A field of a message, with a newline at each of its wraps.
struct SwiftField {
  std::string tag;
  std::string content;
  std::size_t line = 0;
};

/// Without its end, and without the SOH and ETX that frame a message on a SWIFT terminal.
std::string_view take_line(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '\r' && text[end] != '\n') ++end;
  std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  const std::size_t size = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
  text.remove_prefix(std::min(size, text.size()));
  while (line.starts_with('\x01') || line.starts_with('\x03')) line.remove_prefix(1);
  while (line.ends_with('\x01') || line.ends_with('\x03')) line.remove_suffix(1);
  return line;
}

/// The known tag that starts this line, or nothing: a wrapped text may start with ":12:" too.
std::string_view tag_of(std::string_view line) {
  constexpr std::string_view tags =
      ":20:21:25:25P:28:28C:60F:60M:61:62F:62M:64:65:86:13D:34F:90C:90D:NS:940:";
  const std::size_t end = line.substr(0, 5).find(':', 1);
  if (!line.starts_with(':') || end == line.npos) return {};
  return tags.find(line.substr(0, end + 1)) == tags.npos ? "" : line.substr(1, end - 1);
}

/// The text block may begin on the line of the header blocks.
std::string_view without_blocks(std::string_view line) {
  const std::string_view bare = base::trim_blanks(line);
  if (!tag_of(bare).empty()) return line.substr(line.find(':'));
  if (!bare.starts_with('{') && !bare.starts_with("-}")) return line;
  const std::size_t text_block = bare.find("{4:");
  return text_block == bare.npos ? line : bare.substr(text_block + 3);
}

std::optional<base::Date> swift_date(std::string_view yymmdd) {
  if (yymmdd.size() != 6 || !base::all_digits(yymmdd)) return std::nullopt;
  const auto day = base::parse_instant(fmt::format("{}{}", yymmdd < "80" ? 20 : 19, yymmdd));
  return day ? std::optional(std::chrono::floor<std::chrono::days>(*day)) : std::nullopt;
}

/// An entry date has no year: it is the one nearest to the value date.
std::optional<base::Date> entry_date(std::string_view mmdd, base::Date value) {
  const int year = static_cast<int>(std::chrono::year_month_day(value).year());
  std::optional<base::Date> nearest;
  for (const int each : {year, year - 1, year + 1}) {
    const auto date = swift_date(fmt::format("{:02}{}", each % 100, mmdd));
    if (date && (!nearest || abs(*date - value) < abs(*nearest - value))) nearest = date;
  }
  return nearest;
}

std::string_view take_front(std::string_view& text, std::size_t size) {
  const std::string_view front = text.substr(0, size);
  text.remove_prefix(front.size());
  return front;
}

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }

base::Result<Balance> read_swift_balance(std::string_view content) {
  std::string_view rest = base::trim_blanks(content.substr(0, content.find('\n')));
  const std::string_view mark = take_front(rest, 1);
  const auto date = swift_date(take_front(rest, 6));
  const std::string_view currency = take_front(rest, 3);
  if ((mark != "C" && mark != "D") || !date || !std::ranges::all_of(currency, is_capital)) {
    return unreadable("", "a balance is C or D, a date as YYMMDD, a currency and an amount");
  }
  return read_decimal(rest, currency).map([&](std::int64_t amount) {
    return Balance{mark == "D" ? -amount : amount, std::string(currency), *date};
  });
}

base::Result<Entry> read_statement_line(std::string_view content, const std::string& currency) {
  std::string_view rest = base::trim_blanks(content);
  const auto value = swift_date(take_front(rest, 6));
  if (!value) return unreadable("", "the value date is not a date as YYMMDD");
  auto booked = value;
  if (base::all_digits(rest.substr(0, 4))) booked = entry_date(take_front(rest, 4), *value);
  if (!booked) return unreadable("", "the entry date is not a date as MMDD");
  rest = base::trim(rest);
  Entry entry{.booked = *booked, .value = *value, .currency = currency};
  entry.is_reversal = rest.starts_with('R');
  const std::string_view mark = take_front(rest, entry.is_reversal ? 2 : 1);
  if (!mark.ends_with('C') && !mark.ends_with('D')) {
    return unreadable("", "the dates must be followed by C, D, RC or RD");
  }
  if (!rest.empty() && is_capital(rest.front())) rest.remove_prefix(1);  // The funds code.
  const auto amount =
      read_decimal(take_front(rest, rest.find_first_not_of("0123456789,.")), currency);
  if (!amount) return base::fail(amount);
  entry.amount = mark == "C" || mark == "RD" ? *amount : -*amount;
  entry.nature = nature_of(take_front(rest, 4));
  entry.searched = tidy(rest);
  const std::string_view references = rest.substr(0, rest.find('\n'));
  if (const std::size_t banks = references.find("//"); banks != references.npos) {
    entry.bank_reference = tidy(references.substr(banks + 2));
    if (entry.bank_reference == "NONREF") entry.bank_reference.clear();
  }
  return entry;
}

void add_information(Entry& entry, std::string_view content) {
  std::string joined(content);
  std::erase(joined, '\n');
  joined = tidy(joined);
  if (!entry.text.empty() && !joined.empty()) entry.text += ' ';
  entry.text += joined;
  // German and Polish banks cut the text into subfields, such as ?20 and ?21, at any character.
  entry.searched += " | ";
  for (std::size_t at = 0; at < content.size(); ++at) {
    if (content[at] != '?') {
      entry.searched += content[at] == '\n' ? ' ' : content[at];
      continue;
    }
    for (int digits = 0; digits < 2 && at + 1 < content.size(); ++at) {
      if (content[at + 1] != '\n' && !base::is_digit(content[at + 1])) break;
      digits += content[at + 1] == '\n' ? 0 : 1;
    }
    entry.searched += ' ';
  }
}

/// Takes fields in the order of the file.
class Mt940Messages {
 public:
  base::Result<> take(const SwiftField& field) {
    return apply(field).map_error([&](base::Error error) {
      error.field = fmt::format("line {}, field :{}:", field.line, field.tag);
      return error;
    });
  }

  base::Result<Sheets> finish(std::size_t line) {
    if (part_ == Part::after) return std::move(sheets_);
    return unreadable(fmt::format("line {}", line),
                      "the file ends before the closing balance, :62F:; it may be cut short");
  }

 private:
  enum class Part { after, heading, entries };

  base::Result<> apply(const SwiftField& field) {
    const std::string_view tag = field.tag;
    const bool describes_entry =
        std::exchange(in_entry_, tag == "61" || (in_entry_ && (tag == "86" || tag == "NS")));
    if (tag == "20" || tag.starts_with("25") || tag.starts_with("28")) return head(field);
    if (tag.starts_with("60")) return open(field);
    if (tag == "34F") return unreadable("", "this is an MT942 report, which has no balances");
    if (tag == "86" && describes_entry) add_information(statement().entries.back(), field.content);
    if (tag != "61" && !tag.starts_with("62")) return {};
    if (part_ != Part::entries) return unreadable("", "no opening balance, :60F:, comes before it");
    if (tag == "61") {
      if (++entries_ > max_file_entries) return too_many_entries();
      return read_statement_line(field.content, statement().opening.currency).map([&](Entry entry) {
        statement().entries.push_back(std::move(entry));
      });
    }
    part_ = Part::after;
    sheets_.back().is_continued = tag == "62M";
    return read_swift_balance(field.content).map([&](const Balance& it) {
      statement().closing = it;
    });
  }

  base::Result<> head(const SwiftField& field) {
    if (part_ == Part::entries) {
      return unreadable("", "the statement before it has no closing balance, :62F:");
    }
    if (std::exchange(part_, Part::heading) == Part::after) {
      if (sheets_.size() == max_file_statements) return too_many_entries();
      sheets_.push_back({{.format = Format::mt940}});
    }
    const std::string text = tidy(field.content.substr(0, field.content.find('\n')));
    if (field.tag.starts_with("25")) statement().account = text;
    if (field.tag.starts_with("28")) statement().number = text;
    return {};
  }

  base::Result<> open(const SwiftField& field) {
    if (part_ != Part::heading || statement().account.empty()) {
      return unreadable("", "no account, :25:, comes before it");
    }
    part_ = Part::entries;
    sheets_.back().continues = field.tag == "60M";
    return read_swift_balance(field.content).map([&](const Balance& it) {
      statement().opening = it;
    });
  }

  Statement& statement() { return sheets_.back().statement; }

  Sheets sheets_;
  Part part_ = Part::after;
  bool in_entry_ = false;
  std::size_t entries_ = 0;
};

}  // namespace

bool looks_like_mt940(std::string_view text) {
  constexpr int lines_looked_at = 100;
  for (int line = 0; line < lines_looked_at && !text.empty(); ++line) {
    const std::string_view tag = tag_of(without_blocks(take_line(text)));
    if (tag == "20" || tag == "25" || tag == "60F") return true;
  }
  return false;
}

base::Result<Sheets> read_mt940(std::string_view text) {
  Mt940Messages messages;
  SwiftField field;
  std::size_t number = 0;
  while (!text.empty()) {
    ++number;
    const std::string_view line = without_blocks(take_line(text));
    const std::string_view tag = tag_of(line);
    if (tag.empty()) {  // What follows a message clings to its last field, which reads one line.
      if (!base::trim_blanks(line).empty()) field.content.append("\n").append(line);
      continue;
    }
    if (auto taken = messages.take(field); !taken) return base::fail(taken);
    field = {std::string(tag), std::string(line.substr(tag.size() + 2)), number};
  }
  return messages.take(field).and_then([&] { return messages.finish(number); });
}

}  // namespace treasury::statements
