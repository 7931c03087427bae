#pragma once

#include <memory>

#include "issuing/tables.hpp"
#include "treasury/payments/payments.hpp"

// For those who only wire this folder in, and so need not compile its rows.
namespace chain {

struct Tables;

[[nodiscard]] std::shared_ptr<Tables> open_tables(tables::Catalog& catalog, issuing::Tables& cards,
                                                  treasury::PaymentTables& pools);

/// For a wallets::StirredMirror: collects or refunds what a transfer has posted to it.
void follow_transfers(Tables& tables, ledger::AccountId wallet, tables::Step& step);

/// Holds the sources and purses against their claims, their orders and the books.
void verify(const tables::Reader& stored, tables::Findings& findings);

}  // namespace chain
