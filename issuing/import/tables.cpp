#include "issuing/import/tables.hpp"

namespace issuing::imports {

Tables::Tables(tables::Catalog& catalog, issuing::Tables& cards)
    : issuing(cards), imported_wallets(catalog), imported_holds(catalog) {}

Tables::~Tables() = default;

}  // namespace issuing::imports
