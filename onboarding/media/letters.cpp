#include "onboarding/media/letters.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace onboarding {
namespace {

/// The plain letter of each character from U+00C0 and from U+1E00, or `_` if it has none.
constexpr std::string_view plain_from_00c0 =
    "AAAAAA_CEEEEIIIIDNOOOOOxOUUUUY__aaaaaa_ceeeeiiiidnooooo_ouuuuy_y"
    "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIiIiJjKkkLlLlLlL"
    "lLlNnNnNnnNnOoOoOo__RrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs";
constexpr std::string_view plain_from_1e00 =
    "AaBbBbBbCcDdDdDdDdDdEeEeEeEeEeFfGgHhHhHhHhHhIiIiKkKkKkLlLlLlLlMm"
    "MmMmNnNnNnNnOoOoOoOoPpPpRrRrRrRrSsSsSsSsSsTtTtTtTtUuUuUuUuUuVvVv"
    "WwWwWwWwWwXxXxYyZzZzZzhtwyas____AaAaAaAaAaAaAaAaAaAaAaAaEeEeEeEe"
    "EeEeEeEeIiIiOoOoOoOoOoOoOoOoOoOoOoOoUuUuUuUuUuUuUuYyYyYyYy______";

struct Respelling {
  char32_t character;
  std::string_view plain;
};

constexpr auto respellings = std::to_array<Respelling>({
    {U'Æ', "AE"},     {U'æ', "ae"},     {U'Œ', "OE"},    {U'œ', "oe"},    {U'ß', "ss"},
    {U'ª', "a"},      {U'º', "o"},      {U'‘', "'"},     {U'’', "'"},     {U'ʼ', "'"},
    {U'´', "'"},      {U'“', "\""},     {U'”', "\""},    {U'–', "-"},     {U'—', "-"},
    {U'\u00A0', " "}, {U'\u202F', " "}, {U'\u00AD', ""}, {U'\uFEFF', ""},
});

char32_t code_point_of(std::string_view character) {
  char32_t point = static_cast<unsigned char>(character.front());
  if (character.size() > 1) point &= 0x7FU >> character.size();
  for (const char byte : character.substr(1)) {
    point = point << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  return point;
}

std::string_view plain_form_of(std::string_view character) {
  const char32_t point = code_point_of(character);
  if (point < 0x80) return character;
  const auto respelt = std::ranges::find(respellings, point, &Respelling::character);
  if (respelt != respellings.end()) return respelt->plain;
  const bool combining_accent = point >= 0x300 && point <= 0x36F;
  const bool invisible = point >= 0x200B && point <= 0x200F;
  if (combining_accent || invisible) return "";
  if (point >= 0x2000 && point <= 0x200A) return " ";
  const auto look_up = [&](std::string_view table, char32_t first) {
    const bool listed = point >= first && point - first < table.size();
    return listed && table[point - first] != '_' ? table.substr(point - first, 1) : character;
  };
  return point < 0x1E00 ? look_up(plain_from_00c0, 0xC0) : look_up(plain_from_1e00, 0x1E00);
}

}  // namespace

std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) ++size;
    characters.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return characters;
}

std::string without_accents(std::string_view text) {
  const std::string valid = single_spaced(text);
  std::string plain;
  for (const std::string_view character : characters_of(valid)) plain += plain_form_of(character);
  return single_spaced(plain);
}

std::string single_spaced(std::string_view text) {
  std::string spaced;
  for (const char c : base::trim(text)) {
    const bool blank = c == ' ' || (c >= '\t' && c <= '\r');
    if (!blank || spaced.back() != ' ') spaced += blank ? ' ' : c;
  }
  return base::printable(spaced);
}

}  // namespace onboarding
