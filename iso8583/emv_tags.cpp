#include "iso8583/emv_tags.hpp"

#include <algorithm>
#include <array>

namespace iso8583 {
namespace {

using enum Secrecy;

constexpr auto tags = std::to_array<EmvTag>({
    {0x4F, "Application id"},
    {0x50, "Application label"},
    {0x56, "Track 1", secret},
    {0x57, "Track 2", secret},
    {0x5A, "Card number", card_number},
    {0x70, "Record template"},
    {0x71, "Issuer script 1"},
    {0x72, "Issuer script 2"},
    {0x77, "Response template"},
    {0x82, "Interchange profile"},
    {0x84, "Dedicated file name"},
    {0x86, "Script command", secret},  // It may change the PIN.
    {0x8A, "Response code"},
    {0x91, "Issuer authentication data"},
    {0x95, "Terminal verification results"},
    {0x99, "PIN data", secret},
    {0x9A, "Transaction date"},
    {0x9B, "Transaction status"},
    {0x9C, "Transaction type"},
    {0x5F20, "Cardholder name", secret},
    {0x5F24, "Expiry", secret},
    {0x5F25, "Effective date"},
    {0x5F28, "Issuer country"},
    {0x5F2A, "Currency"},
    {0x5F30, "Service code", secret},
    {0x5F34, "Card sequence number"},
    {0x9F02, "Amount"},
    {0x9F03, "Other amount"},
    {0x9F06, "Terminal's application id"},
    {0x9F07, "Usage control"},
    {0x9F08, "Card's application version"},
    {0x9F09, "Terminal's application version"},
    {0x9F0B, "Extended cardholder name", secret},
    {0x9F10, "Issuer application data"},
    {0x9F12, "Application name"},
    {0x9F18, "Script id"},
    {0x9F1A, "Terminal country"},
    {0x9F1E, "Terminal serial number"},
    {0x9F1F, "Track 1 discretionary data", secret},
    {0x9F20, "Track 2 discretionary data", secret},
    {0x9F21, "Transaction time"},
    {0x9F26, "Cryptogram"},
    {0x9F27, "Cryptogram information"},
    {0x9F33, "Terminal capabilities"},
    {0x9F34, "CVM results"},
    {0x9F35, "Terminal type"},
    {0x9F36, "Transaction counter"},
    {0x9F37, "Unpredictable number"},
    {0x9F39, "Entry mode"},
    {0x9F40, "Additional terminal capabilities"},
    {0x9F41, "Terminal's sequence counter"},
    {0x9F53, "Transaction category"},
    {0x9F5B, "Script results"},
    {0x9F60, "Track 1 CVC3", secret},
    {0x9F61, "Track 2 CVC3", secret},
    {0x9F66, "Terminal transaction qualifiers"},
    {0x9F6B, "Contactless track 2", secret},
    {0x9F6E, "Form factor"},
});

}  // namespace

EmvTag emv_tag(Tag tag) {
  const auto* const found = std::ranges::find(tags, tag, &EmvTag::tag);
  return found != tags.end() ? *found : EmvTag{.tag = tag, .secrecy = private_use};
}

}  // namespace iso8583
