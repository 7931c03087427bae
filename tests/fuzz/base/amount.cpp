#include "base/amount.hpp"

#include <cstdlib>

#include "base/invariant.hpp"
#include "base/money.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using base::AmountReader;
  constexpr auto mzn = base::Currency::mzn;
  std::string text(reinterpret_cast<const char*>(data), size);
  const auto units = AmountReader().read(text, mzn);
  const auto with_point = AmountReader(base::DecimalMark::point).read(text, mzn);
  const auto with_comma = AmountReader(base::DecimalMark::comma).read(text, mzn);
  if (!units) return 0;

  base::invariant(std::abs(*units) <= base::max_amount, "an amount is within the limit");
  base::invariant(with_point.value_or(*units) == *units && with_comma.value_or(*units) == *units,
                  "an amount that is read without a stated mark has no second reading");
  base::invariant(AmountReader().read(base::format_money({*units, mzn}), mzn) == *units,
                  "an amount reads back");
  for (char& c : text) c = c == '.' ? ',' : c == ',' ? '.' : c;
  base::invariant(AmountReader().read(text, mzn) == *units, "the two marks are treated alike");
  return 0;
}
