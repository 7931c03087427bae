#include "onboarding/media/card_text.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <span>

#include "base/text.hpp"
#include "base/time.hpp"
#include "onboarding/media/letters.hpp"

namespace onboarding::card_text {
namespace {

using Words = std::span<const Word>;
using Date = std::chrono::year_month_day;

constexpr std::size_t max_text_bytes = 8192;
constexpr std::size_t max_line_bytes = 400;
constexpr std::size_t max_name_lines = 3;
constexpr std::size_t bi_digits = 12;
constexpr std::size_t min_voter_digits = 6;
/// No card lasts longer, so a date further than this before all others is not the day of issue.
constexpr int max_validity_years = 10;

/// In pairs. A digit's first letter is the guess for a BI's letter that was read as that digit.
constexpr std::string_view look_alikes = "Q0O0D0I1L1Z2A4S5G6T7B8";

constexpr std::string_view name_labels = "NOME NOMES NAME NAMES";
constexpr std::string_view surname_labels = "APELIDO APELIDOS SURNAME";
constexpr std::string_view label_tails = "COMPLETO PROPRIO PROPRIOS FULL GIVEN TITULAR ELEITOR";
constexpr std::string_view number_labels = "N NO NR NUM NUMERO INSCRICAO ELEITOR";
constexpr std::string_view birth_labels = "NASCIMENTO NASC NASCIDO NASCIDA";
constexpr std::string_view other_date_labels = "EMISSAO EMITIDO VALIDADE VALIDO RECENSEAMENTO";
constexpr std::string_view parent_labels = "FILIACAO PAI MAE FILHO FILHA";
constexpr std::string_view other_labels =
    "DATA DATE NASC NASCIDO NASCIDA SEXO ALTURA NATURALIDADE NACIONALIDADE RESIDENCIA ENDERECO "
    "LOCAL ESTADO ASSINATURA PROVINCIA DISTRITO POSTO NUMERO INSCRICAO";
constexpr std::string_view heading_words =
    "REPUBLICA MOCAMBIQUE BILHETE IDENTIDADE IDENTITY CARTAO ELEITOR ELEITORAL ELEICOES STAE";
constexpr auto month_names = std::to_array<std::string_view>(
    {"JAN JANEIRO", "FEV FEVEREIRO", "MAR MARCO", "ABR ABRIL", "MAI MAIO", "JUN JUNHO", "JUL JULHO",
     "AGO AGOSTO", "SET SETEMBRO", "OUT OUTUBRO", "NOV NOVEMBRO", "DEZ DEZEMBRO"});

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_small(char c) { return c >= 'a' && c <= 'z'; }
bool is_alphanumeric(char c) { return is_capital(c) || is_small(c) || base::is_digit(c); }

std::size_t digits_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, base::is_digit));
}

/// The pieces between any of `marks`, without the empty ones.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view marks) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(marks), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

/// A mark stays inside a word where it joins a number, a date or a double name.
bool joins_word(std::string_view mark, const Word& before, std::string_view after) {
  if (before.plain.empty() || after.size() != 1 || !is_alphanumeric(after.front())) return false;
  return mark == "-" || mark == "'" ||
         ((mark == "/" || mark == ".") && digits_in(before.plain) > 0);
}

bool is_misread_final_i(std::string_view mark, const Word& before) {
  return (mark == "]" || mark == "|" || mark == "!") && before.plain.size() == bi_digits &&
         base::all_digits(before.plain);
}

Line split_line(std::string_view text) {
  const std::string spaced = single_spaced(text) + ' ';
  const auto characters = characters_of(spaced);
  Line line;
  Word word;
  for (std::size_t i = 0; i < characters.size(); ++i) {
    const bool parts = characters[i] == " " || characters[i] == "º";
    std::string plain = parts ? " " : without_accents(characters[i]);
    if (is_misread_final_i(plain, word)) plain = "I";
    const std::string next = i + 1 < characters.size() ? without_accents(characters[i + 1]) : "";
    if (std::ranges::all_of(plain, is_alphanumeric) || joins_word(plain, word, next)) {
      word.printed += characters[i];
      word.plain += plain;
      continue;
    }
    if (!word.plain.empty()) {
      // A small l among capitals is a misread I.
      word.has_capitals_only =
          std::ranges::none_of(word.plain, [](char c) { return is_small(c) && c != 'l'; });
      word.plain = base::to_upper(word.plain);
      line.push_back(word);
    }
    if (plain == ":" && !line.empty()) line.back().ends_label = true;
    word = {.follows_bar = plain == "|"};
  }
  return line;
}

bool has_any(Words words, std::string_view choices) {
  return std::ranges::any_of(words, [&](const Word& word) { return is_one_of(word, choices); });
}

// Names

bool ends_name(const Word& word) {
  return word.ends_label || digits_in(word.plain) > 2 || word.printed == "N" ||
         std::ranges::any_of(std::array{name_labels, surname_labels, other_date_labels,
                                        other_labels, heading_words},
                             [&](std::string_view labels) { return is_one_of(word, labels); }) ||
         // Filho also ends names.
         (is_one_of(word, parent_labels) && !is_one_of(word, "FILHO FILHA"));
}

/// The words from `first` on, through the following lines, up to the next field.
Line name_from(const Lines& lines, std::size_t row, std::size_t first) {
  Line name;
  for (std::size_t taken = 0; row < lines.size() && taken < max_name_lines; ++row, first = 0) {
    const Words words = Words(lines[row]).subspan(first);
    const auto end = std::ranges::find_if(words, ends_name);
    const bool stops = end != words.end();
    // On a further line, what precedes a label or a number belongs to that.
    if (!name.empty() && (stops || is_one_of(words.front(), parent_labels))) break;
    name.insert(name.end(), words.begin(), end);
    // Another column's label may stand beside the name's own.
    if (stops && (first == 0 || !name.empty())) break;
    if (!name.empty()) ++taken;
  }
  return name;
}

Line labelled_name(const Lines& lines, std::string_view labels) {
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const Line& line = lines[row];
    auto at = std::ranges::find_if(line, [&](const Word& word) { return is_one_of(word, labels); });
    if (at == line.end()) continue;
    const auto in_label = [&](const Word& word) {
      return is_one_of(word, labels) || is_one_of(word, label_tails) || is_one_of(word, "DO DA S");
    };
    at = std::find_if_not(at, line.end(), in_label);
    if (at != line.end() && is_one_of(*at, parent_labels)) continue;
    return name_from(lines, row, static_cast<std::size_t>(at - line.begin()));
  }
  return {};
}

/// Labels are in small print, and are the first thing that a poor photo loses. Only the top of the
/// card is searched, since parents and places come further down.
Line unlabelled_name(const Lines& lines) {
  const auto is_long = [](const Word& word) {
    return word.has_capitals_only && word.plain.size() > 2;
  };
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const Line& line = lines[row];
    if (has_any(line, parent_labels) || has_any(line, birth_labels)) break;
    if (std::ranges::none_of(line, ends_name) && std::ranges::count_if(line, is_long) >= 2) {
      return name_from(lines, row, 0);
    }
  }
  return {};
}

// Dates

std::optional<unsigned> number_in_date(std::string_view text, std::size_t max_digits) {
  const auto number = base::parse_digits(shape_of(text));
  if (!number || text.size() > max_digits || digits_in(text) == 0) return std::nullopt;
  return static_cast<unsigned>(*number);
}

std::optional<Date> date_of(std::string_view day, std::string_view month, std::string_view year) {
  if (day.size() == 4) std::swap(day, year);
  const auto day_number = number_in_date(day, 2);
  const auto year_number = number_in_date(year, 4);
  if (!day_number || !year_number || *year_number < 1900 || *year_number > 2199) return {};
  unsigned month_number = number_in_date(month, 2).value_or(0);
  for (unsigned i = 0; i < month_names.size(); ++i) {
    if (is_one_of({.plain = std::string(month)}, month_names[i])) month_number = i + 1;
  }
  const Date date{std::chrono::year(static_cast<int>(*year_number)),
                  std::chrono::month(month_number), std::chrono::day(*day_number)};
  return date.ok() ? std::optional(date) : std::nullopt;
}

std::vector<Date> dates_in(Words words) {
  std::vector<std::string_view> pieces;
  for (const Word& word : words) {
    if (word.plain == "DE") continue;
    for (const std::string_view piece : pieces_of(word.plain, "/-.")) pieces.push_back(piece);
  }
  std::vector<Date> dates;
  for (std::size_t i = 0; i + 2 < pieces.size(); ++i) {
    if (const auto date = date_of(pieces[i], pieces[i + 1], pieces[i + 2])) {
      dates.push_back(*date);
      i += 2;
    }
  }
  return dates;
}

/// For each label of a date in the line, whether it is that of birth.
std::vector<bool> date_labels_in(const Line& line) {
  std::vector<bool> labels;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (is_one_of(line[i], other_date_labels)) labels.push_back(false);
    // Nascimento is also a surname, and a place of birth has the word too.
    const Words before = Words(line).first(i).last(std::min<std::size_t>(i, 2));
    if (is_one_of(line[i], birth_labels) && !has_any(before, "LOCAL DO") &&
        (i == 0 || !line[i].has_capitals_only || has_any(before, "DATA DE"))) {
      labels.push_back(true);
    }
  }
  return labels;
}

std::optional<Date> labelled_birth_date(const Lines& lines) {
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const std::vector<bool> labels = date_labels_in(lines[row]);
    const auto birth = std::find(labels.begin(), labels.end(), true);
    if (birth == labels.end()) continue;
    std::vector<Date> dates = dates_in(lines[row]);
    if (dates.empty() && row + 1 < lines.size() && date_labels_in(lines[row + 1]).empty()) {
      dates = dates_in(lines[row + 1]);
    }
    // With a date unread, the others cannot be paired with their labels.
    if (dates.size() >= labels.size())
      return dates[static_cast<std::size_t>(birth - labels.begin())];
  }
  return std::nullopt;
}

// Numbers

/// It may be printed or read in groups.
std::string bi_number_at(Words words) {
  if (words.front().plain.size() < 3) return {};
  std::string read;
  for (const Word& word : words) {
    if (read.size() > bi_digits || word.plain.find('/') != std::string::npos) break;
    std::ranges::copy_if(word.plain, std::back_inserter(read), is_alphanumeric);
  }
  // A letter that the reader is unsure of may come out twice, as in B8.
  if (read.size() == bi_digits + 2 && digits_in(read.substr(bi_digits)) < 2 &&
      shape_of(read.substr(bi_digits, 1)) == shape_of(read.substr(bi_digits + 1))) {
    read.erase(base::is_digit(read.back()) ? bi_digits + 1 : bi_digits, 1);
  }
  if (read.size() != bi_digits + 1 || digits_in(read) < bi_digits - 3) return {};
  const std::string digits = shape_of(read.substr(0, bi_digits));
  if (!base::all_digits(digits)) return {};
  const std::size_t pair = look_alikes.find(read.back());
  const bool misread = base::is_digit(read.back()) && pair != std::string_view::npos;
  return digits + (misread ? look_alikes[pair - 1] : read.back());
}

std::string find_bi_number(const Lines& lines) {
  for (const Line& line : lines) {
    if (!dates_in(line).empty() && !has_any(line, number_labels)) continue;
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (std::string number = bi_number_at(Words(line).subspan(i)); !number.empty()) return number;
    }
  }
  return {};
}

bool is_part_of_number(const Word& word) {
  return (digits_in(word.plain) > 2 || base::all_digits(word.plain)) &&
         dates_in({&word, 1}).empty();
}

/// Its format is not known, so it is the longest number that has a label, or else the longest.
std::string find_voter_number(const Lines& lines) {
  std::string best;
  std::pair<bool, std::size_t> best_rank;
  for (std::size_t row = 0; row < lines.size(); ++row) {
    const Line& line = lines[row];
    for (auto end = line.begin(); end != line.end();) {
      const auto first = std::find_if(end, line.end(), is_part_of_number);
      end = std::find_if_not(first, line.end(), is_part_of_number);
      const Words run(first, end);
      std::string number;
      for (const Word& word : run) number += (number.empty() ? "" : " ") + word.plain;
      if (digits_in(number) < min_voter_digits || !dates_in(run).empty()) continue;
      const Words label =
          first == line.begin() && row > 0 ? Words(lines[row - 1]) : Words(line.begin(), first);
      const std::pair rank(has_any(label, number_labels), digits_in(number));
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(number, rank);
    }
  }
  return best;
}

}  // namespace

Lines split(std::string_view text) {
  Lines lines;
  for (const std::string_view piece : pieces_of(text.substr(0, max_text_bytes), "\n")) {
    if (piece.size() > max_line_bytes) continue;
    if (Line line = split_line(piece); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

std::string shape_of(std::string_view text) {
  std::string shape;
  for (const char c : base::to_upper(text)) {
    if (!is_alphanumeric(c)) continue;
    const std::size_t pair = is_capital(c) ? look_alikes.find(c) : std::string_view::npos;
    shape += pair == std::string_view::npos ? c : look_alikes[pair + 1];
  }
  return shape;
}

bool is_one_of(const Word& word, std::string_view choices) {
  if (digits_in(word.plain) == word.plain.size()) return false;
  const std::string shape = shape_of(word.plain);
  return std::ranges::any_of(pieces_of(choices, " "), [&](std::string_view choice) {
    return choice.size() == shape.size() && shape_of(choice) == shape;
  });
}

std::vector<NamePart> find_name(const Lines& lines) {
  Line words = labelled_name(lines, name_labels);
  const Line surname = labelled_name(lines, surname_labels);
  // A surname alone is not a whole name.
  if (words.empty() && !surname.empty()) return {};
  if (words.empty()) words = unlabelled_name(lines);
  words.insert(words.end(), surname.begin(), surname.end());
  const bool in_capitals = std::ranges::any_of(
      words, [](const Word& word) { return word.has_capitals_only && word.plain.size() > 3; });
  std::vector<NamePart> parts;
  for (const Word& word : words) {
    const bool stray = in_capitals && !word.has_capitals_only && word.plain.size() <= 3;
    parts.push_back({word, stray || word.plain.size() == 1 || base::all_digits(word.plain)});
  }
  return parts;
}

std::string find_birth_date(const Lines& lines) {
  std::vector<Date> dates;
  for (const Line& line : lines) std::ranges::copy(dates_in(line), std::back_inserter(dates));
  if (dates.empty()) return {};
  std::ranges::sort(dates);
  const Date first = dates.front();
  const bool long_before =
      dates.size() > 1 && (dates[1].year() - first.year()).count() > max_validity_years;
  if (!long_before && labelled_birth_date(lines) != first) return {};
  return base::format_date(first);
}

std::string find_number(IdKind kind, const Lines& lines) {
  if (kind == IdKind::none) return {};
  return kind == IdKind::bi ? find_bi_number(lines) : find_voter_number(lines);
}

}  // namespace onboarding::card_text
