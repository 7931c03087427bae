#include "issuing/transactions.hpp"

namespace issuing {

using tables::Order;

std::optional<Transaction> find_transaction(const tables::Reader& stored, TransactionId id) {
  const auto first = stored.find<CardEvent>({id.number});
  if (!first || first->follows) return std::nullopt;
  return transaction_from(stored, *first);
}

Transaction transaction_from(const tables::Reader& stored, const CardEvent& first) {
  Transaction transaction{first, first};
  tables::each_member<FollowUp>(stored, first.transaction(), {}, Order::descending,
                                [&](EventId last) {
                                  transaction.last = stored.at<CardEvent>(last);
                                  return false;
                                });
  return transaction;
}

void each_event_of(const tables::Reader& stored, const CardEvent& first,
                   base::FunctionRef<bool(const CardEvent&)> visit) {
  if (!visit(first)) return;
  tables::each_member<FollowUp>(stored, first.transaction(), {}, Order::ascending,
                                [&](EventId id) { return visit(stored.at<CardEvent>(id)); });
}

void each_event_on(const tables::Reader& stored, CardId card, EventId from,
                   base::FunctionRef<bool(const CardEvent&)> visit) {
  if (!from) from = stored.find<CardActivity>(card).value_or(CardActivity{}).last_event;
  auto event = stored.find<CardEvent>(from);
  while (event && event->card == card && visit(*event) && event->previous) {
    event = stored.at<CardEvent>(event->previous);
  }
}

}  // namespace issuing
