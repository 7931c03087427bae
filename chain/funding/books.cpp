#include "chain/funding/books.hpp"

#include "ledger/ledger.hpp"

namespace chain {

using ledger::Role;

namespace {

/// What is final on a chain cannot be refused, so at the ledger's limit the books are wrong.
void halt_unless(const base::Result<>& posted, Tables& tables, ChainId chain, tables::Step& step) {
  if (!posted) halt(tables, chain, step);
}

}  // namespace

base::Result<> post_legs(Tables& tables, base::TenantId tenant, std::initializer_list<Leg> legs,
                         OrderId cause, tables::Step& step, ledger::Movement wallet) {
  std::vector<ledger::Movement> movements;
  if (wallet.amount != 0) movements.push_back(wallet);
  for (const auto& [role, currency, amount] : legs) {
    if (amount == 0) continue;
    movements.push_back({system_account(tables.ledger, {tenant, role, currency}, step), amount});
  }
  if (movements.empty()) return {};
  return ledger::post(tables.ledger,
                      {ledger::Purpose::chain, cause.number, movements, ledger::Overdraft::allow},
                      step)
      .map([](ledger::PostingId /*made*/) {});
}

void book_custody(Tables& tables, const Source& source, Role place, std::int64_t amount,
                  OrderId cause, tables::Step& step) {
  const base::Currency token = token_of(source.chain);
  const auto posted =
      post_legs(tables, tables.ledger.accounts.at(source.wallet).tenant,
                {{place, token, -amount}, {Role::owed_on_chain, token, amount}}, cause, step);
  halt_unless(posted, tables, source.chain, step);
}

void book_collection(Tables& tables, const Order& order, tables::Step& step) {
  const ledger::Account wallet = tables.ledger.accounts.at(tables.sources.at(order.source).wallet);
  const base::Currency token = token_of(order.chain);
  const auto posted = post_legs(tables, wallet.tenant,
                                {{Role::offramp, token, -order.amount},
                                 {Role::exchange_position, token, order.amount},
                                 {Role::exchange_position, wallet.currency, -order.fiat}},
                                order.id, step, {wallet.id, order.fiat});
  halt_unless(posted, tables, order.chain, step);
  const AtOfframp::Key key{order.chain, wallet.tenant, wallet.currency};
  const AtOfframp* known = tables.at_offramp.find(key);
  AtOfframp unsold = known != nullptr ? *known : AtOfframp{key};
  unsold.tokens += order.amount;
  unsold.fiat += order.fiat;
  step.put(tables.at_offramp, unsold);
}

void book_refund(Tables& tables, const Order& order, tables::Step& step) {
  const ledger::Account wallet = tables.ledger.accounts.at(tables.sources.at(order.source).wallet);
  const base::Currency token = token_of(order.chain);
  const auto posted = post_legs(tables, wallet.tenant,
                                {{Role::refund_fund, token, order.amount},
                                 {Role::exchange_position, token, -order.amount},
                                 {Role::exchange_position, wallet.currency, order.fiat}},
                                order.id, step, {wallet.id, -order.fiat});
  halt_unless(posted, tables, order.chain, step);
}

void book_gas(Tables& tables, ChainId chain, std::int64_t gwei, tables::Step& step) {
  const auto posted = post_legs(
      tables, {}, {{Role::gas_costs, gas_of(chain), -gwei}, {Role::gas_funds, gas_of(chain), gwei}},
      {}, step);
  halt_unless(posted, tables, chain, step);
}

void give_notice(Tables& tables, Notice notice, tables::Step& step) {
  notice.id = step.next_id(tables.notices);
  notice.at = step.now();
  notice.tenant = tables.ledger.accounts.at(tables.sources.at(notice.source).wallet).tenant;
  step.put(tables.notices, notice);
}

}  // namespace chain
