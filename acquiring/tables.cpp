#include "acquiring/tables.hpp"

#include "acquiring/remote.hpp"
#include "issuing/tables.hpp"
#include "onboarding/tables.hpp"

namespace acquiring {

Tables::Tables(tables::Catalog& catalog, issuing::Tables& cards, onboarding::Tables& accounts)
    : issuing(cards),
      onboarding(accounts),
      bank(accounts.flows.payments),
      wallets(cards.wallets),
      ledger(cards.ledger),
      merchants(catalog),
      entities(catalog),
      due_payouts(catalog),
      payouts(catalog),
      events(catalog),
      lists(catalog),
      payments(catalog),
      pending(catalog),
      eras(catalog),
      heard(catalog),
      terminals(catalog),
      terminal_names(catalog),
      activity(catalog),
      seen(catalog),
      batches(catalog),
      counterparties(catalog),
      days(catalog),
      advices(catalog),
      bills(catalog),
      bill_names(catalog),
      for_statements_(bills_for_statements(*this)) {
  bank.bills = for_statements_.get();
}

Tables::~Tables() = default;

std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, issuing::Tables& cards,
                                    onboarding::Tables& accounts) {
  return std::make_shared<Tables>(catalog, cards, accounts);
}

}  // namespace acquiring
