#include "hsm/keyring.hpp"

namespace hsm {

Tables::Tables(tables::Catalog& catalog) : data_keys(catalog) {}

Tables::~Tables() = default;

}  // namespace hsm
