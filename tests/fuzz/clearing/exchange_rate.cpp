#include "base/invariant.hpp"
#include "clearing/settlement/payment.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clearing::settlement;
  using enum base::Currency;
  const auto rate = parse_rate({reinterpret_cast<const char*>(data), size}, mzn, usd);
  if (!rate) return 0;
  base::invariant(rate->paid > 0 && rate->bought > 0, "a rate is above zero");
  const std::string shown = format_rate(*rate, usd);
  const auto again = parse_rate(shown, mzn, usd);
  base::invariant(!again || format_rate(*again, usd) == shown, "a rate reads back as it is shown");
  return 0;
}
