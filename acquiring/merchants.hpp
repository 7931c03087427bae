#pragma once

#include "acquiring/tables.hpp"
#include "onboarding/media/sticker.hpp"
#include "onboarding/registry.hpp"

// In this folder, a call that fails may have changed tables, so its caller undoes the step; and an
// error names the field as the API does.
namespace acquiring {

/// Gives an approved merchant its takings, the first time.
[[nodiscard]] base::Result<Merchant> open_merchant(Tables& tables, onboarding::AccountId account,
                                                   tables::Step& step);
/// By its biller code or its entity.
[[nodiscard]] std::optional<Merchant> find_merchant(Tables& tables, const hsm::Keyring& keys,
                                                    std::string_view code, tables::Step& step);
[[nodiscard]] bool is_trading(const Tables& tables, wallets::CustomerId merchant);

/// Money for an erased merchant would never be paid out.
[[nodiscard]] bool is_erased(Tables& tables, wallets::CustomerId merchant, tables::Step& step);

/// From our own records. See onboarding::sticker_of.
[[nodiscard]] onboarding::Sticker sticker_of(Tables& tables, const hsm::PersonKeys& persons,
                                             const Merchant& merchant, tables::Step& step,
                                             bool may_name_person = true);

/// With zero for `entity`, it gives the merchant one that is free, unless it has one.
[[nodiscard]] base::Result<Merchant> give_entity(Tables& tables, Merchant merchant,
                                                 std::uint32_t entity, erv::Form form,
                                                 tables::Step& step);

/// When that date begins in the tenant's time zone.
[[nodiscard]] std::chrono::sys_seconds start_of(Tables& tables, base::TenantId tenant,
                                                base::Date date);

/// Sets the time of the next payout, unless it has one. The caller then puts the merchant.
void schedule_payout(Tables& tables, Merchant& merchant, tables::Step& step);
/// Logs the event for this merchant.
EventId announce(Tables& tables, const Merchant& merchant, Event event, tables::Step& step);

/// Sees to it that the takings cover an amount, if need be from the merchant's wallet. If both
/// cannot, it returns false, and has drawn all that there is only if `is_forced`.
bool cover(Tables& tables, wallets::CustomerId merchant, std::int64_t amount, bool is_forced,
           tables::Step& step);
/// The same for what the takings lack.
bool draw_on_wallet(Tables& tables, wallets::CustomerId id, std::int64_t lacking, bool is_forced,
                    tables::Step& step);

}  // namespace acquiring
