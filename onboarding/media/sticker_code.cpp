// The text of a sticker's QR code. Pure.
#include <fmt/core.h>

#include <algorithm>

#include "base/money.hpp"
#include "base/text.hpp"
#include "onboarding/emv_qr.hpp"
#include "onboarding/media/letters.hpp"
#include "onboarding/media/sticker.hpp"

namespace onboarding {
namespace {

constexpr std::size_t max_account_characters = 32;
constexpr std::size_t max_code_name_characters = 25;
constexpr std::size_t max_code_city_characters = 15;

bool is_plain_ascii(char c) { return c >= ' ' && c <= '~'; }

base::Result<> check_account_part(std::string field, std::string_view text) {
  if (!base::trim(text).empty() && text.size() <= max_account_characters &&
      std::ranges::all_of(text, is_plain_ascii)) {
    return {};
  }
  return base::fail(base::ErrorCode::invalid_format, std::move(field),
                    fmt::format("must be 1 to {} characters of ASCII", max_account_characters));
}

}  // namespace

std::string fit_for_code(std::string_view text, std::size_t most, std::string_view otherwise) {
  std::string ascii = base::to_upper(without_accents(text));
  std::erase_if(ascii, [](char c) { return !is_plain_ascii(c); });
  ascii = single_spaced(single_spaced(ascii).substr(0, most));
  return ascii.empty() ? std::string(otherwise.substr(0, most)) : ascii;
}

base::Result<std::string> payload_of(const Sticker& sticker) {
  if (auto good = check_account_part("scheme", sticker.scheme); !good) return base::fail(good);
  if (auto good = check_account_part("biller_code", sticker.biller_code); !good) {
    return base::fail(good);
  }
  if (sticker.mcc.size() != 4 || !base::all_digits(sticker.mcc)) {
    return base::fail(base::ErrorCode::invalid_format, "mcc", "must be four digits");
  }
  if (!base::is_known(sticker.currency)) {
    return base::fail(base::ErrorCode::invalid_value, "currency", "is not a known currency");
  }
  const auto account = emv_qr::join({{0, sticker.scheme}, {1, sticker.biller_code}});
  if (!account) return base::fail(account);
  emv_qr::Fields fields{
      {1, sticker.amount != 0 ? "12" : "11"},
      {26, *account},
      {52, sticker.mcc},
      {53, fmt::format("{:03}", static_cast<unsigned>(sticker.currency))},
      {58, "MZ"},
      {59, fit_for_code(sticker.name, max_code_name_characters, sticker.biller_code)},
      {60, fit_for_code(sticker.city, max_code_city_characters, "MOCAMBIQUE")},
  };
  if (sticker.amount != 0) {
    fields[54] = base::format_major_units({sticker.amount, sticker.currency});
  }
  if (!sticker.reference.empty()) {
    const auto more = emv_qr::join({{5, sticker.reference}});
    if (!more) return base::fail(more);
    fields[62] = *more;
  }
  return emv_qr::encode(std::move(fields));
}

}  // namespace onboarding
