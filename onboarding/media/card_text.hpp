#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onboarding/media/id_reader.hpp"

// The parts of id_reader.hpp's search through a card's text.
namespace onboarding::card_text {

struct Word {
  std::string printed;  ///< As it was read, with its accents.
  std::string plain;    ///< ASCII in upper case.
  bool has_capitals_only = false;
  bool ends_label = false;   ///< A colon follows.
  bool follows_bar = false;  ///< With no space: that is a misread I, or the photo's edge.
};

using Line = std::vector<Word>;
using Lines = std::vector<Line>;

/// Leaves out empty lines, and whatever is beyond the most that a card could hold.
[[nodiscard]] Lines split(std::string_view text);

/// Letters and digits only, in upper case, with each letter that looks like a digit made that
/// digit.
[[nodiscard]] std::string shape_of(std::string_view text);

/// Whether the word is one of the space-separated `choices`, by shape.
[[nodiscard]] bool is_one_of(const Word& word, std::string_view choices);

struct NamePart {
  Word word;
  bool may_be_noise = false;  ///< Such as a piece of the portrait that was read as letters.
};

/// Each is empty if it is not found.
[[nodiscard]] std::vector<NamePart> find_name(const Lines& lines);
[[nodiscard]] std::string find_birth_date(const Lines& lines);
[[nodiscard]] std::string find_number(IdKind kind, const Lines& lines);

}  // namespace onboarding::card_text
