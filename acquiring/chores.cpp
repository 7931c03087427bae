#include "acquiring/days.hpp"
#include "acquiring/payouts.hpp"
#include "acquiring/routing.hpp"
#include "workflow/pipeline.hpp"

namespace acquiring {

base::Result<> close_pending_payments(store::Store& store, Tables& tables) {
  constexpr std::size_t together = 128;
  std::vector<PaymentId> all;
  auto read = store.read([&](const tables::Reader& stored) {
    stored.all<Pending>([&](const Pending& row) { all.push_back(row.id.subject); });
  });
  if (!read) return read;
  workflow::Pipeline steps(store);
  for (std::size_t at = 0; at < all.size(); at += together) {
    const auto some =
        std::span<const PaymentId>(all).subspan(at, std::min(together, all.size() - at));
    steps.push([&tables, some](tables::Step& step) {
      step.load(tables.payments, some);
      for (const PaymentId id : some) conclude(tables, id, {Reason::issuer_timeout}, step);
    });
  }
  return store::to_result(steps.drain());
}

bool do_chores(store::Store& store, Tables& tables, const hsm::PersonKeys& persons,
               base::Instant now) {
  constexpr std::size_t most_payouts = 256;
  std::vector<DuePayout::Key> payouts;
  std::vector<CounterpartyKey> others;
  const auto read = store.read([&](const tables::Reader& stored) {
    stored.each<DuePayout>(std::nullopt, tables::Order::ascending, [&](const DuePayout& row) {
      if (row.id.due <= now) payouts.push_back(row.id);
      return row.id.due <= now && payouts.size() < most_payouts;
    });
    stored.all<Counterparty>([&](const Counterparty& row) {
      if (!row.is_issuer && !row.dues.empty()) others.push_back(row.id);
    });
  });
  if (!read) return false;

  workflow::Pipeline steps(store);
  for (const CounterpartyKey& key : others) {
    steps.push([&](tables::Step& step) { close_day_if_over(tables, key, step); });
  }
  for (const DuePayout::Key& key : payouts) {
    steps.push([&](tables::Step& step) { pay_out_when_due(tables, persons, key, step); });
  }
  return steps.drain() == store::Fate::durable && payouts.size() == most_payouts;
}

}  // namespace acquiring
