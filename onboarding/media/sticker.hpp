#pragma once

#include <string>

#include "base/currency.hpp"
#include "base/result.hpp"

// A merchant's EMVCo code, and the A6 sticker that carries it. Any thread may call these.
namespace onboarding {

struct Sticker {
  std::string scheme;       ///< Tag 26, sub-tag 00: up to 32 characters of ASCII.
  std::string biller_code;  ///< Sub-tag 01: up to 32 characters of ASCII.
  std::string name;         ///< Any text.
  std::string city;         ///< Any text.
  std::string mcc;
  base::Currency currency = base::Currency::none;
  std::string reference;    ///< Tag 62, sub-tag 05: of the invoice or the sale that it is for.
  std::int64_t amount = 0;  ///< With one, the code is dynamic.
};

/// Upper-case ASCII of at most so many characters; `otherwise` if none of the text is left.
[[nodiscard]] std::string fit_for_code(std::string_view text, std::size_t most,
                                       std::string_view otherwise);

/// All ASCII, since scanners guess at other encodings: the name and the city are put in upper case
/// without accents, and cut to size. An error names the member at fault, which is never those two.
[[nodiscard]] base::Result<std::string> payload_of(const Sticker& sticker);

/// At 300 dots per inch.
[[nodiscard]] base::Result<std::string> sticker_png(const Sticker& sticker);
[[nodiscard]] base::Result<std::string> sticker_pdf(const Sticker& sticker);

}  // namespace onboarding
