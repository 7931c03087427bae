#pragma once

#include <memory>

#include "issuing/tables.hpp"
#include "treasury/payments/payments.hpp"

// For those who only wire this folder in, and so need not compile its rows.
namespace clearing {

struct Tables;

[[nodiscard]] std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, issuing::Tables& cards,
                                                  treasury::PaymentTables& pools);

/// Checks every part's rows against each other and against the books.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace clearing
