#include "wallets/tariff.hpp"

#include <algorithm>

#include "wallets/tables.hpp"

namespace wallets {
namespace {

std::int64_t share_of(std::int64_t amount, std::int64_t bps) {
  return base::scale(amount, bps, basis_points, base::Rounding::half_up).value_or(0);
}

base::Result<> check_price(std::string_view name, const Price& price) {
  const auto refuse = [&](std::string_view field, std::string why) {
    return base::fail(base::ErrorCode::invalid_value, fmt::format("{}.{}", name, field),
                      std::move(why));
  };
  const auto is_rate = [](std::int64_t fixed, std::int64_t bps) {
    return fixed >= 0 && fixed <= base::max_amount && bps >= 0 && bps <= basis_points;
  };
  if (!is_rate(price.fixed, price.bps) || !is_rate(price.minimum, 0) ||
      !is_rate(price.maximum, 0)) {
    return refuse("fixed", "amounts may not be negative, nor rates over 10000");
  }
  if (price.maximum != 0 && price.maximum < price.minimum) {
    return refuse("maximum", "may not be less than the minimum");
  }
  if (price.bands.size() > Price::max_bands) {
    return refuse("bands", fmt::format("has more than {} items", Price::max_bands));
  }
  std::int64_t below = 0;
  for (const Price::Band& band : price.bands) {
    if (!is_rate(band.fixed, band.bps) || band.up_to <= std::exchange(below, band.up_to)) {
      return refuse("bands", "each `up_to` must be above the one before");
    }
  }
  return {};
}

base::Result<> check_subject(const Tables& tables, const Tariff& tariff) {
  using base::ErrorCode;
  if (tariff.flow == Flow::none || is_back_office(tariff.flow)) {
    return base::fail(ErrorCode::invalid_value, "flow",
                      "the back office's movements have no price");
  }
  if (!base::is_known(tariff.currency)) {
    return base::fail(ErrorCode::invalid_value, "currency", "is not an ISO 4217 currency");
  }
  if (tariff.stamp_tax_bps < 0 || tariff.stamp_tax_bps > basis_points) {
    return base::fail(ErrorCode::invalid_value, "stamp_tax_bps", "must be from 0 to 10000");
  }
  const bool has_two_wallets = tariff.flow == Flow::transfer || tariff.flow == Flow::card_load;
  if (tariff.payer == FeePayer::receiver && !has_two_wallets && !charges_receiver(tariff.flow)) {
    return base::fail(ErrorCode::invalid_value, "payer", "this flow's sender pays");
  }
  if (!tariff.channel) return {};
  const Channel* channel = tables.channels.find(tariff.channel);
  if (channel != nullptr && channel->tenant == tariff.tenant && channel->carries(tariff.flow) &&
      channel->currency == tariff.currency) {
    return {};
  }
  return base::fail(ErrorCode::invalid_value, "channel_id",
                    "the tenant has no such channel for this flow and currency");
}

template <class FindSchedule>
TariffId tariff_in_force(Priced priced, base::Instant time, FindSchedule find) {
  const auto look = [&] {
    const auto schedule = find(priced);
    return schedule ? schedule->at(time) : TariffId{};
  };
  if (const TariffId own = priced.channel ? look() : TariffId{}) return own;
  priced.channel = {};
  if (const TariffId of_flow = look()) return of_flow;
  const Flow asked = priced.flow;
  priced.flow = is_partner_bank(asked) ? Flow::transfer : Flow::card_purchase;
  return is_partner_bank(asked) || asked == Flow::card_purchase_abroad ? look() : TariffId{};
}

}  // namespace

std::string_view name_of(FeePayer payer) {
  return payer == FeePayer::sender ? "sender" : "receiver";
}

std::string_view name_of(TaxPayer payer) {
  return payer == TaxPayer::customer ? "customer" : "tenant";
}

std::int64_t Price::of(std::int64_t amount) const {
  const auto band = std::ranges::lower_bound(bands, amount, {}, &Band::up_to);
  const std::int64_t price = band != bands.end() ? band->fixed + share_of(amount, band->bps)
                                                 : fixed + share_of(amount, bps);
  return std::clamp(price, minimum, maximum != 0 ? maximum : base::max_amount);
}

Charge Tariff::charge_on(std::int64_t amount) const {
  if (amount == 0) return {id};
  const std::int64_t price = commission.of(amount);
  const std::int64_t tax = share_of(price, stamp_tax_bps);
  return {id, tax_payer == TaxPayer::tenant ? price - tax : price, tax, third_party.of(amount)};
}

TariffId TariffSchedule::at(base::Instant time) const {
  const auto later = std::ranges::upper_bound(entries, time, {}, &Entry::from);
  return later == entries.begin() ? TariffId{} : std::prev(later)->tariff;
}

base::Result<TariffId> add_tariff(Tables& tables, Tariff tariff, tables::Step& step) {
  for (const auto& valid :
       {check_subject(tables, tariff), check_price("commission", tariff.commission),
        check_price("third_party", tariff.third_party)}) {
    if (!valid) return base::fail(valid);
  }
  if (tariff.effective_from == base::Instant{}) tariff.effective_from = step.now();
  if (tariff.effective_from < step.now()) {
    return base::fail(base::ErrorCode::invalid_value, "effective_from", "may not be in the past");
  }
  tariff.id = step.next_id(tables.tariffs);
  tariff.created = step.now();

  const TariffSchedule* stored = tables.tariff_schedules.find(tariff.priced());
  TariffSchedule schedule = stored != nullptr ? *stored : TariffSchedule{tariff.priced()};
  const TariffId in_force = schedule.at(step.now());
  std::erase_if(schedule.entries, [&](const TariffSchedule::Entry& entry) {
    return entry.from == tariff.effective_from ||
           (entry.from <= step.now() && entry.tariff != in_force);
  });
  if (schedule.entries.size() == TariffSchedule::max_tariffs) {
    return base::fail(
        base::ErrorCode::limit_exceeded, "effective_from",
        fmt::format("at most {} tariffs may be waiting", TariffSchedule::max_tariffs));
  }
  schedule.entries.insert(std::ranges::upper_bound(schedule.entries, tariff.effective_from, {},
                                                   &TariffSchedule::Entry::from),
                          {tariff.effective_from, tariff.id});
  step.put(tables.tariffs, tariff);
  step.put(tables.tariff_schedules, schedule);
  return tariff.id;
}

const Tariff* find_tariff(const Tables& tables, const Priced& priced, base::Instant now) {
  const TariffId id = tariff_in_force(
      priced, now, [&](const Priced& key) { return tables.tariff_schedules.find(key); });
  return id ? &tables.tariffs.at(id) : nullptr;
}

std::optional<Tariff> find_tariff(const tables::Reader& stored, const Priced& priced,
                                  base::Instant time) {
  const TariffId id = tariff_in_force(
      priced, time, [&](const Priced& key) { return stored.find<TariffSchedule>(key); });
  return id ? std::optional(stored.at<Tariff>(id)) : std::nullopt;
}

}  // namespace wallets
