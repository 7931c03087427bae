#pragma once

#include "admin-api/context.hpp"
#include "base/csv_writer.hpp"
#include "issuing/event.hpp"
#include "wallets/transfer.hpp"

// What each export says of a row. The headings are parted by spaces.
namespace admin_api::exports {

inline constexpr std::string_view wallet_headings =
    "wallet_id tenant_id friendly_id customer_id reference role name status currency posted held "
    "available created_at";
void write(base::CsvWriter& csv, const View& view, const wallets::Wallet& wallet);

inline constexpr std::string_view transfer_headings =
    "transfer_id tenant_id flow status from from_role to to_role currency amount commission "
    "stamp_tax third_party_fee description cause created_at updated_at";
void write(base::CsvWriter& csv, const View& view, const wallets::Transfer& transfer);

inline constexpr std::string_view transaction_headings =
    "transaction_id tenant_id card_id masked_pan operation direction status reason currency "
    "pending "
    "posted requested_currency requested merchant merchant_category reference created_at "
    "updated_at";
/// Nothing unless the event starts a transaction.
void write(base::CsvWriter& csv, const View& view, const issuing::CardEvent& first);

inline constexpr std::string_view line_headings =
    "posting_id tenant_id at business_date purpose cause_id description account_id role currency "
    "debit credit balance";
void write(base::CsvWriter& csv, const View& view, const ledger::Posting& posting,
           const ledger::Line& line);

}  // namespace admin_api::exports
