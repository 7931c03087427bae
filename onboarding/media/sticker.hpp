#pragma once

#include <string>

#include "base/currency.hpp"
#include "base/result.hpp"

// A merchant's static EMVCo code, and the A6 sticker that carries it. Any thread may call these.
namespace onboarding {

struct Sticker {
  std::string scheme;       ///< Tag 26, sub-tag 00: up to 32 characters of ASCII.
  std::string biller_code;  ///< Sub-tag 01: up to 32 characters of ASCII.
  std::string name;         ///< Any text.
  std::string city;         ///< Any text.
  std::string mcc;
  base::Currency currency = base::Currency::none;
};

/// All ASCII, since scanners guess at other encodings: the name and the city are put in upper case
/// without accents, and cut to size. An error names the member at fault, which is never those two.
[[nodiscard]] base::Result<std::string> payload_of(const Sticker& sticker);

/// At 300 dots per inch.
[[nodiscard]] base::Result<std::string> sticker_png(const Sticker& sticker);
[[nodiscard]] base::Result<std::string> sticker_pdf(const Sticker& sticker);

}  // namespace onboarding
