#include "ledger/rows.hpp"

namespace ledger {

Tables::Tables(tables::Catalog& catalog)
    : accounts(catalog), system_accounts(catalog), postings(catalog), calendars(catalog) {}

Tables::~Tables() = default;

}  // namespace ledger
