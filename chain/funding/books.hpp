#pragma once

#include "chain/funding/tables.hpp"

// Inside chain/funding/: the postings of what is final on a chain. docs/self-custody.md lists them.
namespace chain {

/// USDC that is a holder's has come into the `vaults` or the `escrow`, or with a negative amount
/// has left.
void book_custody(Tables& tables, const Source& source, ledger::Role place, std::int64_t amount,
                  OrderId cause, tables::Step& step);

/// A capture or a collection: the offramp has the tokens, and the wallet is paid.
void book_collection(Tables& tables, const Order& order, tables::Step& step);
void book_refund(Tables& tables, const Order& order, tables::Step& step);
void book_gas(Tables& tables, ChainId chain, std::int64_t gwei, tables::Step& step);

struct Leg {
  ledger::Role role{};
  base::Currency currency{};
  std::int64_t amount = 0;  ///< Positive credits the account.
};

/// Between a tenant's system accounts, and perhaps one wallet. It fails only at the ledger's limit.
[[nodiscard]] base::Result<> post_legs(Tables& tables, base::TenantId tenant,
                                       std::initializer_list<Leg> legs, OrderId cause,
                                       tables::Step& step, ledger::Movement wallet = {});

void give_notice(Tables& tables, Notice notice, tables::Step& step);

}  // namespace chain
