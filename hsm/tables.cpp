#include "hsm/keyring.hpp"

namespace hsm {

Tables::Tables(tables::Catalog& catalog)
    : data_keys(catalog),
      keys(catalog),
      master(catalog),
      key_histories(catalog),
      key_list(catalog),
      person_count(catalog),
      person_marks(catalog) {}

Tables::~Tables() = default;

}  // namespace hsm
