#include "chain/funding/offramp.hpp"

#include "chain/funding/books.hpp"
#include "ledger/ledger.hpp"

namespace chain {

base::Result<OfframpPaymentId> enter_offramp_payment(Tables& tables, const AtOfframp::Key& from,
                                                     std::int64_t tokens, std::int64_t amount,
                                                     tables::Step& step) {
  using ledger::Role;
  const AtOfframp* known = tables.at_offramp.find(from);
  AtOfframp unsold = known != nullptr ? *known : AtOfframp{from};
  if (tokens > unsold.tokens) {
    return base::fail(
        base::ErrorCode::conflict, "token_amount",
        fmt::format("the offramp has {} for that tenant and currency", unsold.tokens));
  }
  const std::int64_t cost =
      base::scale(unsold.fiat, tokens, unsold.tokens, base::Rounding::half_up).value_or(0);
  if (std::abs(amount - cost) > cost / 2) {
    return base::fail(base::ErrorCode::invalid_value, "amount",
                      "must be within a half of what the wallets were credited, " +
                          base::format_money({cost, from.currency}));
  }
  const base::Currency token = token_of(from.chain);
  const auto credit =
      post_legs(tables, from.tenant,
                {{Role::offramp, token, tokens},
                 {Role::exchange_position, token, -tokens},
                 {Role::offramp, from.currency, -amount},
                 {Role::exchange_position, from.currency, cost},
                 {Role::exchange_result, from.currency, amount - cost}},
                {}, step)
          .and_then([&] {
            const ledger::AccountId owed =
                system_account(tables.ledger, {from.tenant, Role::offramp, from.currency}, step);
            return expect_credit(tables.payments, {from.tenant, amount, owed, "Offramp"}, step);
          });
  if (!credit) return base::fail(credit);
  unsold.tokens -= tokens;
  unsold.fiat -= cost;
  step.put(tables.at_offramp, unsold);
  const OfframpPayment payment{.id = step.next_id(tables.offramp_payments),
                               .chain = from.chain,
                               .tenant = from.tenant,
                               .tokens = tokens,
                               .amount = {amount, from.currency},
                               .gain = amount - cost,
                               .credit = *credit,
                               .created = step.now()};
  step.put(tables.offramp_payments, payment);
  return payment.id;
}

}  // namespace chain
