#include "clearing/interchange/rates.hpp"

#include "base/names.hpp"

namespace clearing::interchange {
namespace {

template <class T>
bool allows(const std::vector<T>& choices, const T& value) {
  return choices.empty() || std::ranges::find(choices, value) != choices.end();
}

template <class T>
bool allows(T only, T value) {
  return only == T{} || only == value;
}

bool fits_border(const Rate& rate, const Sale& sale) {
  if (!rate.cross_border) return true;
  return sale.home_country != base::Country::none && sale.merchant_country != base::Country::none &&
         *rate.cross_border == (sale.home_country != sale.merchant_country);
}

bool fits_sale(const Rate& rate, const Sale& sale) {
  return allows(rate.network, sale.network) && allows(rate.currency, sale.amount.currency) &&
         fits_border(rate, sale) &&
         (!rate.max_days || (sale.days && *sale.days <= *rate.max_days)) &&
         allows(rate.trades, sale.trade) && allows(rate.products, sale.product) &&
         allows(rate.entry_modes, sale.entry_mode) &&
         (rate.categories.empty() || covers(rate.categories, sale.category));
}

}  // namespace

std::string_view name_of(Trade trade) {
  return base::name_among({"purchase", "cash", "refund"}, trade);
}

Trade trade_of(issuing::Operation operation) {
  if (is_credit(operation)) return Trade::refund;
  return operation == issuing::Operation::cash ? Trade::cash : Trade::purchase;
}

std::int64_t part_of(std::int64_t amount, std::int64_t part, std::int64_t whole) {
  const std::int64_t size =
      base::scale(std::abs(amount), std::min(part, whole), whole, base::Rounding::down).value_or(0);
  return amount < 0 ? -size : size;
}

bool covers(std::span<const issuing::CategoryRange> ranges, std::uint16_t category) {
  return std::ranges::any_of(ranges, [&](issuing::CategoryRange range) {
    return range.first <= category && category <= range.last;
  });
}

std::int64_t Rate::fee_on(std::int64_t amount) const {
  const std::int64_t part =
      base::scale(amount, bps, whole_bps, base::Rounding::half_up).value_or(0);
  const std::int64_t fee = std::max(part + fixed, minimum);
  return maximum != 0 ? std::min(fee, maximum) : fee;
}

RegionNumber RateTable::region_of(base::Country country) const {
  const auto number = static_cast<std::size_t>(country);
  return number < region_by_country.size() ? region_by_country[number] : RegionNumber{};
}

std::optional<Quote> RateTable::quote(const Sale& sale) const {
  const RegionNumber home = region_of(sale.home_country);
  const RegionNumber merchants = region_of(sale.merchant_country);
  for (std::size_t row = 0; row < rates.size(); ++row) {
    const Rate& rate = rates[row];
    if (allows(rate.region, home) && allows(rate.merchant_region, merchants) &&
        fits_sale(rate, sale)) {
      const std::int64_t fee = rate.fee_on(sale.amount.minor_units);
      return Quote{row, sale.trade == Trade::purchase ? fee : -fee};
    }
  }
  return std::nullopt;
}

RateTableId RateSchedule::on(base::Date day) const {
  const auto later = std::ranges::upper_bound(entries, day, {}, &Entry::from);
  return later == entries.begin() ? RateTableId{} : std::prev(later)->table;
}

}  // namespace clearing::interchange
