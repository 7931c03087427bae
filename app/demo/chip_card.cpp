#include "app/demo/chip_card.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hsm/keyring.hpp"
#include "iso8583/tlv.hpp"

namespace app {
namespace {

namespace calculator = hsm::calculator;

constexpr std::size_t tdes_key_bytes = 16;

}  // namespace

ChipCard::ChipCard(std::string_view pan)
    : chip_{
          {hsm::random_bytes(tdes_key_bytes)}, hsm::CryptogramScheme::visa_cvn10, std::string(pan)},
      zone_key_{hsm::random_bytes(tdes_key_bytes)} {}

base::Result<> ChipCard::enrol(ApiClient& api, std::string_view card_id,
                               std::string_view pin) const {
  const auto import = [](std::string_view usage, const calculator::ClearKey& key) {
    return boost::json::object{{"usage", usage},
                               {"components", boost::json::array{base::to_hex(key.bytes)}}};
  };
  const std::tuple<std::string_view, std::string, boost::json::object> calls[] = {
      {"POST", "/v1/keys/zone/import", import("pin", zone_key_)},
      {"POST", "/v1/keys/imk/import", import("imk-ac", chip_.imk)},
      {"POST", "/v1/keys/pvk/generate", {{"usage", "pvk"}}},
      {"PATCH",
       "/v1/programs/default",
       {{"pvk", "pvk"}, {"imk_ac", "imk"}, {"cryptogram", name_of(chip_.scheme)}}},
      {"PUT", fmt::format("/v1/cards/{}/pin", card_id), {{"pin", pin}}}};
  for (const auto& [method, path, body] : calls) {
    if (const auto reply = api.send(method, path, body); !reply) return base::fail(reply);
  }
  return {};
}

Processor::Fields ChipCard::pay(std::int64_t centavos, std::string_view pin) {
  const std::pair<iso8583::Tag, std::string> elements[] = {
      {0x9F02, fmt::format("{:012}", centavos)},
      {0x9F1A, "0508"},
      {0x95, "0000048000"},
      {0x5F2A, "0943"},
      {0x9A, "260314"},
      {0x9C, "00"},
      {0x9F37, base::to_hex(hsm::random_bytes(4))},
      {0x82, "3C00"},
      {0x9F36, fmt::format("{:04X}", ++counter_)},
      {0x9F10, "06010A03A00000"}};
  hsm::ChipData data;
  std::string field;
  for (const auto& [tag, hex] : elements) {
    const std::string value = base::from_hex(hex).value_or("");
    data.take(tag, value);
    iso8583::append_tlv(field, tag, value);
  }
  iso8583::append_tlv(field, 0x9F26, calculator::arqc(chip_, data).value_or(""));
  return {{22, "051"},
          {52, calculator::pin_block(zone_key_, hsm::PinFormat::iso0, pin, chip_.pan).value_or("")},
          {55, field}};
}

}  // namespace app
