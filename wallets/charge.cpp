#include "wallets/charge.hpp"

namespace wallets {

void add_charge(ledger::Tables& books, Flow flow, const Charge& charge, ledger::AccountId payer,
                ledger::AccountId partner, Legs& legs, tables::Step& step) {
  using ledger::Role;
  if (charge == Charge{charge.tariff}) return;
  const ledger::Account paying = books.accounts.at(payer);
  const auto add = [&](Role role, std::int64_t amount) {
    if (amount == 0) return;
    legs.push_back(
        {ledger::system_account(books, {paying.tenant, role, paying.currency}, step), amount});
  };
  const bool at_bank = bank_collects_charge(flow);
  if (charge.total() != 0) legs.push_back({payer, -charge.total()});
  add(at_bank ? Role::bank_commission : Role::commission, charge.commission);
  add(at_bank ? Role::bank_stamp_tax : Role::stamp_tax, charge.stamp_tax);
  add(Role::third_party_costs, -charge.third_party);
  if (!partner) return add(Role::third_party_payable, charge.third_party);
  if (charge.third_party != 0) legs.push_back({partner, charge.third_party});
}

}  // namespace wallets
