#include <algorithm>

#include "admin-api/page.hpp"
#include "admin-api/routes/accounts.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/tables.hpp"
#include "chain/funding/tables.hpp"
#include "ledger/past.hpp"

// Manual postings, and overdrawn wallets with their write-offs.
namespace admin_api {
namespace {

/// One of the three is set.
struct ManualSide {
  wallets::WalletId wallet;
  ledger::AccountId account;
  ledger::Role role{};
};

struct ManualPosting {
  ManualSide from;
  ManualSide to;
  base::Money amount;
  std::string reason;
  std::string tenant;
  bool allows_overdraft = false;
};

ManualSide read_manual_side(const Field& side) {
  constexpr std::size_t max_role_bytes = 40;
  const Field wallet = side.optional("wallet_id");
  const Field account = side.optional("account_id");
  const Field role = side.optional("role");
  if (side && (wallet ? 1 : 0) + (account ? 1 : 0) + (role ? 1 : 0) != 1) {
    side.refuse("must have one of wallet_id, account_id and role");
  }
  const auto named = parse_account_role(role.text(max_role_bytes));
  if (role && (!named || is_wallet(*named))) role.refuse("must be the role of a system account");
  return {wallet.id<wallets::WalletId>(), account.id<ledger::AccountId>(),
          named.value_or(ledger::Role::none)};
}

/// Each of these must equal what a statement, or the rows that wait in it, say. So this gives what
/// moves it instead, or nothing for any other account.
std::string_view only_mover_of(ledger::Role role) {
  using enum ledger::Role;
  switch (role) {
    case pool: return "the bank's statements";
    case bank_suspense: return "its lines; assign or return one";
    case payments_in_transit: return "its payments";
    case cleared_funds: return "its top-ups; retry, assign or return one";
    case disputes: return "its cases";
    case takings: return "its merchant's payments and payouts";
    default: return {};
  }
}

/// Null if the side names a role, or nothing that the caller sees.
const ledger::Account* named_account(const Change& change, const ManualSide& side) {
  const ledger::Account* account =
      change.find(change.services.issuing.ledger.accounts,
                  side.wallet ? wallets::account_of(side.wallet) : side.account);
  const bool is_that_kind =
      account != nullptr && is_wallet(account->role) == static_cast<bool>(side.wallet);
  return is_that_kind ? account : nullptr;
}

base::Result<ledger::AccountId, Refusal> manual_account(Change& change, const ManualSide& side,
                                                        ledger::SystemAccountKey key,
                                                        std::string_view field) {
  ledger::Tables& books = change.services.issuing.ledger;
  key.role = side.role;
  const ledger::Account* account =
      side.role == ledger::Role::none
          ? named_account(change, side)
          : &books.accounts.at(ledger::system_account(books, key, change.step));
  if (account == nullptr) return not_found("account", field);
  if (account->tenant != key.tenant || account->currency != key.currency) {
    return refuse(422, "INVALID_VALUE", field, "it is another tenant's, or in another currency");
  }
  if (const std::string_view mover = only_mover_of(account->role); !mover.empty()) {
    return refuse(422, "INVALID_VALUE", field, std::string("it moves only with ").append(mover));
  }
  if (account->state == ledger::AccountState::closed) {
    return refuse(409, "CONFLICT", field, "the wallet is closed");
  }
  return account->id;
}

Outcome post_correction(Change& change, const wallets::Order& order) {
  wallets::Tables& tables = change.services.issuing.wallets;
  const auto id = wallets::make_transfer(tables, order, change.step);
  if (!id) return base::fail(id);
  change.reason = order.description;
  const wallets::Transfer& transfer = change.step.at(tables.transfers, *id);
  return created({{"id", change.show(*id)},
                  {"tenant_id", change.show(transfer.tenant)},
                  {"flow", name_of(order.flow)},
                  {"from", show_account(change, tables.ledger.accounts.at(order.from))},
                  {"to", show_account(change, tables.ledger.accounts.at(order.to))},
                  {"amount", order.amount},
                  {"currency", Context::show(transfer.currency)},
                  {"reason", order.description},
                  {"posting_id", change.show(transfer.posting)},
                  {"created_at", Context::show(transfer.created)}});
}

Outcome post_manually(Change& change, const ManualPosting& asked) {
  const ledger::Account* known = named_account(change, asked.from);
  if (known == nullptr) known = named_account(change, asked.to);
  const base::Result<base::TenantId> tenant = asked.tenant.empty() && known != nullptr
                                                  ? known->tenant
                                                  : change.tenant_or_default(asked.tenant);
  if (!tenant) return base::fail(tenant);
  const ledger::SystemAccountKey key{.tenant = *tenant, .currency = asked.amount.currency};
  const auto from = manual_account(change, asked.from, key, "from");
  if (!from) return tl::unexpected(from.error());
  const auto to = manual_account(change, asked.to, key, "to");
  if (!to) return tl::unexpected(to.error());
  if (*from == *to) return refuse(422, "INVALID_VALUE", "to", "it is the account that pays");
  return post_correction(change, {.flow = wallets::Flow::manual,
                                  .from = *from,
                                  .to = *to,
                                  .amount = asked.amount.minor_units,
                                  .description = asked.reason,
                                  .is_forced = asked.allows_overdraft});
}

Command create_manual_posting(Call& call) {
  const ManualPosting asked{
      .from = read_manual_side(call.body.required("from")),
      .to = read_manual_side(call.body.required("to")),
      .amount = {call.body.required("amount").amount(), call.body.required("currency").currency()},
      .reason = call.body.required("reason").label(max_operator_reason_bytes),
      .tenant = call.body.optional("tenant_id").slug(),
      .allows_overdraft = call.body.optional("allow_overdraft").boolean()};
  return [asked](Change& change) { return post_manually(change, asked); };
}

/// A mirror is below zero until each payment is collected. Only what cannot be is an overdraft.
std::int64_t overdraft_in(const ledger::Account& account, const chain::Purse* purse) {
  if (account.role != ledger::Role::wallet || account.posted >= 0) return 0;
  return purse != nullptr ? std::min(purse->unpaid, -account.posted) : -account.posted;
}

std::int64_t overdraft_in(const View& view, const ledger::Account& account) {
  const auto purse = account.is_mirror && account.posted < 0
                         ? view.stored.find<chain::Purse>({account.id})
                         : std::nullopt;
  return overdraft_in(account, purse ? &*purse : nullptr);
}

Command write_off_wallet(Call& call) {
  return [id = call.path_id<wallets::WalletId>(),
          reason = call.body.required("reason").label(max_operator_reason_bytes)](
             Change& change) -> Outcome {
    const ledger::Account* found = named_account(change, {.wallet = id});
    if (found == nullptr) return not_found("wallet");
    const std::int64_t owed = overdraft_in(*found, change.services.chains.purses.find({found->id}));
    if (owed == 0) {
      return refuse(409, "CONFLICT", "id", "it is not a customer's wallet that is overdrawn");
    }
    const ledger::Account wallet = *found;
    const ledger::AccountId losses = ledger::system_account(
        change.services.issuing.ledger, {wallet.tenant, ledger::Role::write_offs, wallet.currency},
        change.step);
    return post_correction(change, {.flow = wallets::Flow::write_off,
                                    .from = losses,
                                    .to = wallet.id,
                                    .amount = std::min(owed, base::max_amount),
                                    .description = reason});
  };
}

/// The microsecond since which it is overdrawn, and its number.
using OverdraftPlace = std::pair<std::uint64_t, std::uint64_t>;

JsonObject overdraft_json(const View& view, const OverdraftPlace& place, base::Instant now) {
  const auto wallet = view.stored.at<wallets::Wallet>({place.second});
  const auto account = view.stored.at<ledger::Account>({place.second});
  const base::Instant since{base::Instant::duration(static_cast<std::int64_t>(place.first))};
  return {{"wallet_id", view.show(wallet.id)},
          {"tenant_id", view.show(wallet.tenant)},
          {"customer_id", view.show(wallet.customer)},
          {"currency", Context::show(account.currency)},
          {"posted", account.posted},
          {"overdraft", overdraft_in(view, account)},
          {"since", Context::show(since)},
          {"days", std::chrono::floor<std::chrono::days>(std::max(now, since) - since).count()}};
}

Query list_overdrawn_wallets(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) -> Outcome {
    const auto tenant = view.tenant(paging.tenant);
    if (!tenant) return base::fail(tenant);
    const OverdraftPlace first{paging.bookmarks.empty() ? 0 : paging.bookmarks[0], paging.from};
    std::vector<OverdraftPlace> places;
    view.stored.all<ledger::Account>([&](const ledger::Account& account) {
      if (overdraft_in(view, account) == 0 || (*tenant && account.tenant != *tenant)) return;
      const auto since = ledger::overdrawn_since(view.stored, account).time_since_epoch().count();
      const OverdraftPlace place{static_cast<std::uint64_t>(since), account.id.number};
      if (place >= first) places.push_back(place);
    });
    std::ranges::sort(places);
    Page page(paging);
    const base::Instant now = base::wall_clock();
    for (const OverdraftPlace& place : places) {
      if (!page.offer(place.second, [&] { return overdraft_json(view, place, now); })) {
        return page.finish({place.first});
      }
    }
    return page.finish();
  };
}

}  // namespace

void add_correction_routes(Router& router) {
  for (Route* route : {&router.command("POST", "/v1/manual-postings", Permission::manage_funds,
                                       create_manual_posting),
                       &router.command("POST", "/v1/wallets/{id}/write-off",
                                       Permission::manage_funds, write_off_wallet)}) {
    route->needs_key = true;
    route->needs_second_operator = true;
  }
  router.query("GET", "/v1/overdrawn-wallets", Permission::read_books, list_overdrawn_wallets)
      .slow = true;
}

}  // namespace admin_api
