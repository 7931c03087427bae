#include "tables/catalog.hpp"

#include "base/invariant.hpp"

namespace tables {

void Catalog::add(AnyTable& table) {
  for (const AnyTable* other : tables_) {
    base::invariant(other->spec().number != table.spec().number, "two tables share a number");
  }
  tables_.push_back(&table);
}

}  // namespace tables
