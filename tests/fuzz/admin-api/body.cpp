#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "admin-api/input.hpp"
#include "admin-api/json_text.hpp"
#include "base/invariant.hpp"
#include "base/money.hpp"
#include "base/pan.hpp"

namespace {

using namespace admin_api;

void expect_no_card_number(const Fault& fault) {
  const std::string words = fault.field + " " + fault.message;
  base::invariant(base::mask_pans_in(words) == words, "a fault shows no card number");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto document = parse_body(text);
  if (!document) {
    expect_no_card_number(document.error());
    return 0;
  }
  if (text.starts_with('{')) {
    // Compared as text, since Boost reads 0e526 as a NaN, which equals nothing.
    base::invariant(serialize(*document) == serialize(boost::json::parse(text)),
                    "it reads as Boost's own builder does");
  }

  Input input(*document, Input::Source::body, base::PublicIds(1));
  const Field body = input.root();
  const bool named = !body.required("name").label(40).empty();
  static_cast<void>(body.optional("id").slug());
  static_cast<void>(body.optional("at").instant());
  bool priced = true;
  for (const Field& item : body.optional("items").items(4)) {
    const base::Money money{item.required("amount").amount(), item.required("currency").currency()};
    priced = priced && money.minor_units > 0 && base::is_known(money.currency);
  }
  const std::vector<Fault> faults = input.finish();
  std::ranges::for_each(faults, expect_no_card_number);
  base::invariant(!faults.empty() || (named && priced && document->as_object().size() <= 4),
                  "a body with no fault has all that is required, and nothing else");
  return 0;
}
