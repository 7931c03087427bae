#pragma once

#include "admin-api/page.hpp"
#include "treasury/flows/tables.hpp"

// What the routes for money in and out share.
namespace admin_api {

[[nodiscard]] JsonObject bank_payment_json(const Context& context,
                                           const treasury::BankPayment& payment);

/// Whether the channel exists as far as the caller can tell. To a partner, only its token's do.
[[nodiscard]] bool sees_channel(const Change& change, wallets::ChannelId channel);
[[nodiscard]] bool sees_channel(const View& view, wallets::ChannelId channel);

/// A page of one of the treasury's lists, or of all its rows if its owner is none.
template <tables::NumberedRow R>
[[nodiscard]] Outcome treasury_page(const View& view, const Paging& paging,
                                    treasury::ListOwner owner, std::function<Json(const R&)> show) {
  const Listing<R> rows(view, paging, std::move(show));
  return owner.number == 0 ? rows.all() : rows.template members<treasury::Listing>(owner);
}

/// That list of the tenant that the caller or the filter names, if there is one.
[[nodiscard]] treasury::ListOwner tenants_list(const View& view, const Paging& paging,
                                               treasury::List list);

}  // namespace admin_api
