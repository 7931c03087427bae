#include "onboarding/media/id_reader.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "onboarding/media/card_text.hpp"
#include "onboarding/media/letters.hpp"

namespace onboarding {
namespace {

std::string shape_of_typed(std::string_view typed) {
  return card_text::shape_of(without_accents(typed));
}

/// Spaces are not compared, because the reader adds and drops them.
bool spells_name(const std::vector<card_text::NamePart>& parts, std::string_view typed) {
  const std::string plain = without_accents(typed);
  // Letters of another script have no shape, and would ride along unchecked.
  if (std::ranges::any_of(plain, [](char c) { return static_cast<unsigned char>(c) > 0x7F; })) {
    return false;
  }
  if (std::ranges::all_of(parts, &card_text::NamePart::may_be_noise)) return false;
  const std::string wanted = card_text::shape_of(plain);
  std::set<std::size_t> reached = {0};
  for (const auto& [word, may_be_noise] : parts) {
    std::set<std::size_t> next = may_be_noise ? reached : std::set<std::size_t>();
    for (const char* lead : {"", word.follows_bar ? "I" : ""}) {
      const std::string shape = card_text::shape_of(lead + word.plain);
      for (const std::size_t at : reached) {
        if (wanted.compare(at, shape.size(), shape) == 0) next.insert(at + shape.size());
      }
    }
    reached = std::move(next);
  }
  return reached.contains(wanted.size());
}

}  // namespace

IdFacts find_id_facts(IdKind kind, std::string_view text) {
  const card_text::Lines lines = card_text::split(text);
  IdFacts facts{.birth_date = card_text::find_birth_date(lines),
                .number = card_text::find_number(kind, lines)};
  for (const auto& [word, may_be_noise] : card_text::find_name(lines)) {
    const bool conjunction = word.printed == "E" && !facts.name.empty();
    if (may_be_noise && !conjunction) continue;
    facts.name += (facts.name.empty() ? "" : " ") + word.printed;
  }
  if (facts.name.ends_with(" E")) facts.name.resize(facts.name.size() - 2);
  return facts;
}

base::Result<std::string> read_card_text(const std::string& tesseract_program, IdKind kind,
                                         std::string_view image) {
  const auto missing_in = [&](std::string_view text) {
    const IdFacts facts = find_id_facts(kind, text);
    return std::ranges::count(std::array{facts.name, facts.birth_date, facts.number}, "");
  };
  auto first = read_text(tesseract_program, image);
  if (!first || missing_in(*first) == 0) return first;
  auto second = read_text(tesseract_program, image, Layout::one_block);
  return second && missing_in(*second) < missing_in(*first) ? second : first;
}

std::vector<std::string_view> unconfirmed_facts(IdKind kind, std::string_view text,
                                                const IdFacts& confirmed) {
  const card_text::Lines lines = card_text::split(text);
  const auto agree = [](std::string_view found, std::string_view typed) {
    return !found.empty() && found == typed;
  };
  std::vector<std::string_view> facts;
  if (!spells_name(card_text::find_name(lines), confirmed.name)) facts.emplace_back("name");
  if (!agree(card_text::find_birth_date(lines), confirmed.birth_date)) {
    facts.emplace_back("birth_date");
  }
  // Only the one number that is found counts, or each other number on a card would make a merchant.
  if (!agree(card_text::shape_of(card_text::find_number(kind, lines)),
             shape_of_typed(confirmed.number))) {
    facts.emplace_back("number");
  }
  return facts;
}

std::string comparable_name(std::string_view name) { return shape_of_typed(name); }

std::string comparable_number(IdKind kind, std::string_view number) {
  const std::string shape = shape_of_typed(number);
  return kind == IdKind::bi ? shape.substr(0, 12) : shape;
}

}  // namespace onboarding
