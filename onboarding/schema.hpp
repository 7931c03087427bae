#pragma once

#include <memory>

#include "store/vault.hpp"
#include "treasury/flows/tables.hpp"

// For those who only wire this folder in, and so need not compile its rows.
namespace onboarding {

struct Tables;

[[nodiscard]] std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, hsm::Tables& keys,
                                                  treasury::FlowTables& flows);

/// Holds accounts against their customers, claims and queues, files against the vault, and
/// payments against their errands.
void verify(const tables::Reader& stored, const store::Vault& vault, tables::Findings& findings);

}  // namespace onboarding
