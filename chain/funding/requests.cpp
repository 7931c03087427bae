#include "chain/funding/requests.hpp"

#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"
#include "chain/funding/retries.hpp"

namespace chain {

base::Result<OrderId> withdraw(Tables& tables, SourceId id, std::int64_t amount,
                               tables::Step& step) {
  const Source& source = tables.sources.at(id);
  if (tables.ledger.accounts.at(source.wallet).state == ledger::AccountState::blocked) {
    return base::fail(base::ErrorCode::conflict, "wallet_id", "the wallet is blocked");
  }
  if (tables.purses.at({source.wallet}).debt() > 0) {
    return base::fail(base::ErrorCode::conflict, "amount",
                      "the card has a debt; collect that first");
  }
  const std::int64_t free = source.withdrawable();
  if (amount > free) {
    return base::fail(base::ErrorCode::insufficient_funds, "amount",
                      fmt::format("at most {} is final, and not needed for card payments", free));
  }
  return place_order(tables, {.source = id, .kind = OrderKind::withdraw, .amount = amount}, step);
}

base::Result<> offer_session_key(Tables& tables, SourceId source, const SessionKey& key,
                                 tables::Step& step) {
  SourceProfile profile = step.at(tables.profiles, {source});
  if (profile.session_key.address == Address{}) {
    return base::fail(base::ErrorCode::conflict, "strategy", "only a Safe has a session key");
  }
  if (profile.next_session_key.address != Address{}) return {};
  profile.next_session_key = key;
  step.put(tables.profiles, profile);
  return {};
}

std::vector<OrderId> postponed_orders(const tables::Reader& stored, ledger::AccountId wallet,
                                      base::Instant now) {
  std::vector<OrderId> postponed;
  const Purse purse = stored.find<Purse>({wallet}).value_or(Purse{});
  for (const SourceId source : purse.sources) {
    const LaneKey lane{stored.at<Source>(source).chain, Lane::settlement};
    stored.each<Queued>(Queued::Key{lane, now}, tables::Order::ascending, [&](const Queued& row) {
      if (row.id.lane != lane || postponed.size() == SentTransaction::max_orders) return false;
      if (stored.find<SourceOrder>({source, row.id.order})) postponed.push_back(row.id.order);
      return true;
    });
  }
  return postponed;
}

void collect_debt(Tables& tables, ledger::AccountId wallet, std::span<const OrderId> postponed,
                  tables::Step& step) {
  step.load(tables.orders, postponed);
  for (const OrderId id : postponed) {
    const Order order = step.at(tables.orders, id);
    if (order.status == OrderStatus::queued) queue_again(tables, order, {}, step);
  }
  square(tables, wallet, Arrears::collect, step);
}

}  // namespace chain
