#include "risk/tables.hpp"

namespace risk {

Tables::Tables(tables::Catalog& catalog)
    : rules(catalog),
      revisions(catalog),
      rule_revisions(catalog),
      scope_revisions(catalog),
      sets(catalog),
      summary(catalog),
      counters(catalog),
      watches(catalog),
      watch_queue(catalog),
      hits(catalog) {}

Tables::~Tables() = default;

}  // namespace risk
