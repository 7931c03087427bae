#include "onboarding/identifiers.hpp"

#include "base/invariant.hpp"
#include "base/text.hpp"
#include "onboarding/reader_signature.hpp"
#include "onboarding/sign_in.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace onboarding;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // JSON and forms let nothing else through.
  if (!base::is_utf8(text)) return 0;
  for (const auto parse :
       {parse_nuit, parse_nib, parse_nuib, parse_bi, parse_mobile, parse_phone, parse_email,
        parse_words, parse_name, parse_birth_date, parse_mcc, parse_card_number, parse_card_expiry,
        parse_id_number, parse_otp, parse_access_pin}) {
    const auto stored = parse(text);
    if (!stored) continue;
    base::invariant(!stored->empty() && base::is_utf8(*stored), "a stored form is text");
    base::invariant(parse(*stored) == *stored, "an identifier has one stored form");
  }
  if (const auto key = parse_reader_key(text)) base::invariant(!key->empty(), "a key has bytes");
  return 0;
}
