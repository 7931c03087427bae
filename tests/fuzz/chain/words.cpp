#include "base/invariant.hpp"
#include "chain/evm/signature.hpp"
#include "chain/funding/rate.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace chain;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto bytes = parse_hex(text))
    base::invariant(parse_hex(format_hex(*bytes)) == *bytes, "hex reads back");
  if (const auto word = parse_word(text))
    base::invariant(parse_decimal(format_decimal(*word)) == *word, "a word reads back as a number");
  if (const auto number = parse_decimal(text))
    base::invariant(parse_word(format_word(*number)) == *number, "a number reads back as a word");
  if (const auto address = parse_address(text))
    base::invariant(parse_address(format_address(*address)) == *address, "an address reads back");
  if (const auto signature = read_signature(text)) {
    base::invariant(read_signature(signature->bytes()) == *signature, "a signature reads back");
    static_cast<void>(recover(word_of(size), *signature));
  }
  // They have two decimals, none and three.
  for (const char* code : {"MZN", "JPY", "KWD"}) {
    const base::Currency currency = base::parse_currency(code).value_or(base::Currency::none);
    const auto price = parse_price(text, currency);
    if (!price) continue;
    base::invariant(*price > 0 && *price <= Rate::max_price, "a price is in range");
    base::invariant(parse_price(format_price(*price, currency), currency) == price,
                    "a price reads back");
  }
  return 0;
}
