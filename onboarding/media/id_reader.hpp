#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

// Reads an identity card from its photo. No specimen was available, so the rules rest on Portuguese
// labels and on shapes, never on a place on the card. Any thread may call these.
namespace onboarding {

enum class IdKind : std::uint8_t { none = 0, bi = 1, voter_card = 2 };

struct IdFacts {
  std::string name;
  std::string birth_date;  ///< YYYY-MM-DD
  std::string number;

  friend bool operator==(const IdFacts&, const IdFacts&) = default;
};

enum class Layout : std::uint8_t {
  any_way_up,
  one_block,  ///< Upright, but it keeps the lines of a tilted card together.
};

/// Runs Tesseract on a PNG or JPEG, in a child process with limited memory and
/// time. Blocks for up to a minute. `unavailable` if the program or its Portuguese data is not
/// installed, `invalid_value` if it could not read this image. A picture with no words is no error.
[[nodiscard]] base::Result<std::string> read_text(const std::string& tesseract_program,
                                                  std::string_view image,
                                                  Layout layout = Layout::any_way_up);
/// Reads it again as one block if a fact is not found, and gives the text that has more of them.
[[nodiscard]] base::Result<std::string> read_card_text(const std::string& tesseract_program,
                                                       IdKind kind, std::string_view image);

/// A fact that is not found is empty.
[[nodiscard]] IdFacts find_id_facts(IdKind kind, std::string_view text);

/// Those of "name", "birth_date" and "number" that the card's text does not bear out. Case, accents
/// and characters that look alike make no difference. The name must be whole.
[[nodiscard]] std::vector<std::string_view> unconfirmed_facts(IdKind kind, std::string_view text,
                                                              const IdFacts& confirmed);

/// Equal for any two spellings of a name that a card's text cannot tell apart.
[[nodiscard]] std::string comparable_name(std::string_view name);

/// Equal for any two numbers that one card's text bears out. For a BI it is the 12 digits alone,
/// since two photos of a card often disagree on its letter.
[[nodiscard]] std::string comparable_number(IdKind kind, std::string_view number);

}  // namespace onboarding
