#pragma once

#include "acquiring/tables.hpp"

// What each counterparty owes, day by day, and whether it agrees.
namespace acquiring {

/// `link` has its id, `institution`, `is_issuer` and `closes_day`. Call it at each start.
void register_link(Tables& tables, const Counterparty& link, tables::Step& step);

/// For a payment of which another amount is to stand.
void count_in_day(Tables& tables, const Payment& payment, std::int64_t standing,
                  tables::Step& step);

/// Call it often. For an issuer it goes a step further each time; see Closing.
void close_day_if_over(Tables& tables, const CounterpartyKey& key, tables::Step& step);
/// An issuer's day closes as soon as it can, and any other's at once.
void ask_to_close_day(Tables& tables, const CounterpartyKey& key, tables::Step& step);

/// Call it after a peer's own cutover or, with the outcome, after its totals.
void follow_peers_totals(Tables& tables, issuing::SourceId link,
                         const issuing::Reconciliation* outcome, tables::Step& step);

/// What an issuer has said to one of our advices.
struct Acknowledgement {
  bool is_final = false;
  IssuersCode code;
  bool is_in_balance = false;  ///< This and the next: of totals.
  std::optional<std::int64_t> net;
};
void acknowledge(Tables& tables, const Advice::Key& key, const Acknowledgement& answer,
                 tables::Step& step);

/// Has each pool expect what it is owed, and pay what it owes. An institution that is owed money is
/// paid into `account`.
[[nodiscard]] base::Result<Day> settle_day(Tables& tables, Day day,
                                           const wallets::BankAccount& account, tables::Step& step);

}  // namespace acquiring
