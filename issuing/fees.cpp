#include "issuing/fees.hpp"

namespace issuing {

const wallets::Tariff* tariff_of(const Case& on, const Draft& draft) {
  using wallets::Flow;
  const wallets::Tables& prices = on.tables.wallets;
  if (draft.before.account) {
    const wallets::TariffId kept = draft.before.charge.tariff;
    return kept ? &prices.tariffs.at(kept) : nullptr;
  }
  const Message& message = draft.event.message;
  if (on.wallet == nullptr || is_credit(message.operation) ||
      draft.event.type == EventType::import || draft.event.type == EventType::clearing_reversal) {
    return nullptr;
  }
  const base::Currency currency = on.wallet->currency;
  const Flow flow = message.operation == Operation::cash  ? Flow::card_cash
                    : message.amount.currency == currency ? Flow::card_purchase
                                                          : Flow::card_purchase_abroad;
  return find_tariff(prices, {on.wallet->tenant, flow, currency}, on.step.now());
}

void price(const Case& on, Draft& draft) {
  Position& position = draft.event.position;
  if (on.wallet == nullptr || position.account != on.wallet->id) return;
  if (const wallets::Tariff* tariff = tariff_of(on, draft)) {
    position.charge = tariff->charge_on(position.posted != 0 ? position.posted : position.pending);
  }
}

std::int64_t with_fee(const Case& on, const Draft& draft, std::int64_t amount) {
  const wallets::Tariff* tariff = tariff_of(on, draft);
  if (tariff == nullptr) return amount;
  const bool adds = draft.event.type == EventType::increment;
  const std::int64_t so_far = adds ? draft.before.pending : 0;
  const std::int64_t paid = adds ? draft.before.charge.total() : 0;
  return amount + tariff->charge_on(so_far + amount).total() - paid;
}

std::int64_t affordable(const Case& on, const Draft& draft, std::int64_t asked,
                        std::int64_t funds) {
  const auto fits = [&](std::int64_t amount) { return with_fee(on, draft, amount) <= funds; };
  if (fits(asked)) return asked;
  if (tariff_of(on, draft) == nullptr) return funds;
  std::int64_t most = 0;
  for (std::int64_t too_much = asked; too_much - most > 1;) {
    const std::int64_t middle = most + (too_much - most) / 2;
    (fits(middle) ? most : too_much) = middle;
  }
  return most;
}

}  // namespace issuing
