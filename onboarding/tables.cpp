#include "onboarding/tables.hpp"

#include "onboarding/schema.hpp"

namespace onboarding {

Tables::Tables(tables::Catalog& catalog, hsm::Tables& key_tables, treasury::FlowTables& money)
    : keys(key_tables),
      flows(money),
      wallets(money.wallets),
      accounts(catalog),
      claims(catalog),
      policies(catalog),
      collection_methods(catalog),
      files(catalog),
      dossiers(catalog),
      codes(catalog),
      events(catalog),
      errands(catalog),
      lists(catalog),
      challenges(catalog),
      readers(catalog),
      methods(catalog),
      payments(catalog) {}

Tables::~Tables() = default;

std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, hsm::Tables& keys,
                                    treasury::FlowTables& flows) {
  return std::make_shared<Tables>(catalog, keys, flows);
}

}  // namespace onboarding
