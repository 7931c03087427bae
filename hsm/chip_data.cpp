#include "hsm/chip_data.hpp"

namespace hsm {
namespace {

struct ChipElement {
  std::uint32_t tag;
  std::size_t size;
  std::size_t at;
};

/// An element's place here is also its bit in `seen_`.
constexpr std::array<ChipElement, 10> covered_elements{{{0x9F02, 6, 0},
                                                        {0x9F03, 6, 6},
                                                        {0x9F1A, 2, 12},
                                                        {0x95, 5, 14},
                                                        {0x5F2A, 2, 19},
                                                        {0x9A, 3, 21},
                                                        {0x9C, 1, 24},
                                                        {0x9F37, 4, 25},
                                                        {0x82, 2, 29},
                                                        {0x9F36, 2, 31}}};
constexpr unsigned other_amount_bit = 1U << 1U;
constexpr unsigned issuer_data_bit = 1U << 10U;
constexpr unsigned cryptogram_bit = 1U << 11U;
constexpr unsigned every_bit = (1U << 12U) - 1;

std::optional<std::int64_t> packed_decimal(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  std::int64_t value = 0;
  for (const char byte : bytes) {
    const auto pair = static_cast<std::uint8_t>(byte);
    for (const int digit : {pair / 16, pair % 16}) {
      if (digit > 9) return std::nullopt;
      value = value * 10 + digit;
    }
  }
  return value;
}

bool is_visa(CryptogramScheme scheme) {
  return scheme == CryptogramScheme::visa_cvn10 || scheme == CryptogramScheme::visa_cvn18;
}

}  // namespace

void ChipData::take(std::uint32_t tag, std::string_view value) {
  const auto note = [&](unsigned bit, bool fits) {
    spoilt_ = spoilt_ || !fits || (seen_ & bit) != 0;
    if (fits || bit == cryptogram_bit) seen_ = static_cast<std::uint16_t>(seen_ | bit);
    return fits;
  };
  if (tag == 0x9F26) {
    if (note(cryptogram_bit, value.size() == 8)) cryptogram_ = value;
  } else if (tag == 0x9F10) {
    if (note(issuer_data_bit, !value.empty() && value.size() <= 32)) issuer_data_ = value;
  }
  for (std::size_t i = 0; i < covered_elements.size(); ++i) {
    const ChipElement& element = covered_elements[i];
    if (element.tag == tag && note(1U << i, value.size() == element.size)) {
      value.copy(&covered_[element.at], element.size);
    }
  }
}

bool ChipData::has_cryptogram() const { return (seen_ & cryptogram_bit) != 0; }

bool ChipData::is_complete() const { return !spoilt_ && (seen_ | other_amount_bit) == every_bit; }

std::string_view ChipData::value(std::uint32_t tag) const {
  for (std::size_t i = 0; i < covered_elements.size(); ++i) {
    const ChipElement& element = covered_elements[i];
    if (element.tag == tag && (seen_ & 1U << i) != 0) {
      return covered().substr(element.at, element.size);
    }
  }
  return {};
}

std::optional<base::Money> ChipData::amount() const {
  const auto units = packed_decimal(value(0x9F02));
  const auto currency = packed_decimal(value(0x5F2A));
  if (!units || !currency) return std::nullopt;
  return base::Money{*units, static_cast<base::Currency>(*currency)};
}

std::optional<std::uint16_t> ChipData::counter() const {
  const std::string_view bytes = value(0x9F36);
  if (bytes.empty()) return std::nullopt;
  return static_cast<std::uint16_t>(static_cast<std::uint8_t>(bytes[0]) * 256 +
                                    static_cast<std::uint8_t>(bytes[1]));
}

std::string_view ChipData::verification_results(CryptogramScheme scheme) const {
  const std::string_view data = issuer_data();
  if (is_visa(scheme)) {
    const char version = scheme == CryptogramScheme::visa_cvn10 ? '\x0A' : '\x12';
    return data.size() >= 7 && data[2] == version ? data.substr(3, 4) : "";
  }
  if (scheme == CryptogramScheme::none) return {};
  const char version = scheme == CryptogramScheme::mc_cvn10 ? '\x10' : '\x14';
  return data.size() >= 8 && data[1] == version ? data.substr(2, 6) : "";
}

bool ChipData::verified_pin_offline(CryptogramScheme scheme) const {
  const std::string_view results = verification_results(scheme);
  if (results.empty()) return false;
  // Bit 3 is "performed" for both. Visa's bit 2 is "failed", and M/Chip's bit 1 is "successful".
  if (is_visa(scheme)) return (static_cast<std::uint8_t>(results[1]) & 0b110U) == 0b100U;
  return (static_cast<std::uint8_t>(results[0]) & 0b101U) == 0b101U;
}

}  // namespace hsm
