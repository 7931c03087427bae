#include "chain/funding/tables.hpp"

#include "chain/funding/card_funding.hpp"
#include "chain/funding/purse.hpp"
#include "chain/schema.hpp"

namespace chain {

Tables::Tables(tables::Catalog& catalog, issuing::Tables& cards, treasury::PaymentTables& pools)
    : issuing(cards),
      payments(pools),
      ledger(cards.ledger),
      chains(catalog),
      watches(catalog),
      exposures(catalog),
      lanes(catalog),
      rates(catalog),
      sources(catalog),
      profiles(catalog),
      addresses(catalog),
      purses(catalog),
      claims(catalog),
      challenges(catalog),
      notices(catalog),
      orders(catalog),
      queue(catalog),
      source_orders(catalog),
      transactions(catalog),
      sightings(catalog),
      at_offramp(catalog),
      offramp_payments(catalog),
      funding(make_card_funding(*this)) {
  cards.funding = funding.get();
}

Tables::~Tables() = default;

ChainStatus Tables::status(const Chain& chain, base::Instant now) const {
  const auto policy = policies.find(chain.id);
  if (policy == policies.end()) return ChainStatus::stale;
  return status_of(chain, watches.at({chain.id}), policy->second, now);
}

std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, issuing::Tables& cards,
                                    treasury::PaymentTables& pools) {
  return std::make_shared<Tables>(catalog, cards, pools);
}

void follow_transfers(Tables& tables, ledger::AccountId wallet, tables::Step& step) {
  step.erase(tables.issuing.wallets.stirred_mirrors, {wallet});
  square(tables, wallet, Arrears::leave, step);
}

}  // namespace chain
