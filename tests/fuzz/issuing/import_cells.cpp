#include <fmt/core.h>

#include "base/invariant.hpp"
#include "issuing/import/cells.hpp"
#include "issuing/import/dates.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace issuing::imports;
  const std::string_view cell(reinterpret_cast<const char*>(data), size);
  if (const auto expiry = read_expiry(cell)) {
    base::invariant(read_expiry(fmt::format("{:04}", *expiry)) == *expiry, "an expiry reads back");
  }
  if (const auto code = read_code(cell, 12, Width::fixed)) {
    base::invariant(read_code(*code, 12, Width::fixed) == *code, "a code reads back");
  }
  if (const auto digits = read_digits(cell, 6)) {
    base::invariant(digits->size() == (cell.empty() ? 0 : 6), "digits have their width");
  }
  OffsetReader offsets;
  offsets.learn(cell);
  if (const auto offset = offsets.read(cell, std::nullopt); offset && size > 0) {
    base::invariant(offset->size() >= 4 && offset->size() <= 12 && offset->ends_with(cell),
                    "an offset gains nothing but leading zeros");
  }
  if (const auto sent = read_transmission_time(cell, DateReader()); sent && size <= 10) {
    base::invariant(read_transmission_time(fmt::format("{:010}", *sent), DateReader()) == *sent,
                    "a transmission time reads back");
  }
  if (const auto time = DateReader().read(cell)) {
    base::invariant(DateReader(base::DateOrder::day_first).read(cell) == *time &&
                        DateReader(base::DateOrder::month_first).read(cell) == *time,
                    "a date that is read without a stated order has no second reading");
  }
  return 0;
}
