#pragma once

#include "admin-api/page.hpp"
#include "ledger/rows.hpp"

namespace admin_api {

/// A page of an account's lines, newest first. The caller has checked whose account it is.
[[nodiscard]] Outcome statement_page(const View& view, const ledger::Account& account,
                                     const Paging& paging);

}  // namespace admin_api
