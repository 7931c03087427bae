#include <algorithm>

#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/statement.hpp"
#include "issuing/event.hpp"
#include "ledger/past.hpp"
#include "wallets/transfer.hpp"

namespace admin_api {
namespace {

using ledger::Account;

issuing::TransactionId transaction_of(const ledger::Posting& posting) {
  switch (posting.purpose) {
    case ledger::Purpose::card_payment:
    case ledger::Purpose::card_credit:
    case ledger::Purpose::card_reversal:
    case ledger::Purpose::card_adjustment: return {posting.cause};
    default: return {};
  }
}

wallets::TransferId transfer_of(const ledger::Posting& posting) {
  using enum ledger::Purpose;
  return {posting.purpose == transfer || posting.purpose == transfer_reversal ? posting.cause : 0};
}

JsonObject account_json(const View& view, const Account& account) {
  return {{"id", view.show(account.id)},     {"tenant_id", view.show(account.tenant)},
          {"role", name_of(account.role)},   {"currency", Context::show(account.currency)},
          {"posted", account.posted},        {"held", account.held},
          {"available", account.available()}};
}

std::optional<Account> find_system_account(const View& view, ledger::AccountId id) {
  const auto account = view.find<Account>(id);
  return account && !is_wallet(account->role) ? account : std::nullopt;
}

Query list_system_accounts(Call& call) {
  return [paging = Paging::by_tenant(call)](const View& view) {
    // A few for each tenant and currency, among millions of wallets: so go by their index.
    std::vector<ledger::AccountId> ids;
    view.stored.all<ledger::SystemAccount>([&](const ledger::SystemAccount& entry) {
      if (paging.from == 0 || entry.account.number <= paging.from) ids.push_back(entry.account);
    });
    std::ranges::sort(ids, std::greater());
    const auto show = [&](const Account& account) { return account_json(view, account); };
    return Listing<Account>(view, paging, show).of([&](Listing<Account>::Offer offer) {
      for (const ledger::AccountId id : ids) {
        if (!offer(id.number, view.stored.at<Account>(id))) break;
      }
    });
  };
}

Query get_system_account(Call& call) {
  return [id = call.path_id<ledger::AccountId>()](const View& view) -> Outcome {
    const auto account = find_system_account(view, id);
    if (!account) return not_found("system account");
    return ok(account_json(view, *account));
  };
}

Query get_system_statement(Call& call) {
  return
      [id = call.path_id<ledger::AccountId>(), paging = Paging(call)](const View& view) -> Outcome {
        const auto account = find_system_account(view, id);
        if (!account) return not_found("system account");
        return statement_page(view, *account, paging);
      };
}

JsonObject report_json(const View& view, const ledger::TrialBalance& report) {
  JsonArray lines;
  for (const ledger::TrialBalanceLine& line : report.lines) {
    lines.push_back(JsonObject{{"currency", Context::show(line.group.currency)},
                               {"tenant_id", view.show(line.group.tenant)},
                               {"role", name_of(line.group.role)},
                               {"accounts", line.accounts},
                               {"debit", line.debit},
                               {"credit", line.credit},
                               {"held", line.held}});
  }
  JsonArray totals;
  for (const ledger::TrialBalanceTotal& total : report.totals) {
    totals.push_back(JsonObject{{"currency", Context::show(total.currency)},
                                {"debit", total.debit},
                                {"credit", total.credit}});
  }
  return {
      {"balanced", report.balances()}, {"lines", std::move(lines)}, {"totals", std::move(totals)}};
}

Query get_trial_balance(Call& call) {
  const Field at = call.query.optional("at");
  return [slug = call.query.optional("tenant_id").slug(), is_past = static_cast<bool>(at),
          at = at.instant()](const View& view) -> Outcome {
    const auto tenant = view.tenant(slug);
    if (!tenant) return base::fail(tenant);
    const auto only = *tenant ? std::optional(*tenant) : std::nullopt;
    const auto report = is_past ? ledger::trial_balance_at(view.stored, only, at)
                                : ledger::trial_balance(view.stored, only);
    if (!report) return base::fail(report);
    return ok(report_json(view, *report));
  };
}

}  // namespace

Outcome statement_page(const View& view, const Account& account, const Paging& paging) {
  Page page(paging);
  for (const auto& entry :
       ledger::statement(view.stored, account, {paging.from}, paging.limit + 1)) {
    page.offer(entry.posting.id.number, [&] {
      return JsonObject{{"posting_id", view.show(entry.posting.id)},
                        {"at", Context::show(entry.posting.at)},
                        {"business_date", base::format_date(entry.posting.business_date)},
                        {"purpose", name_of(entry.posting.purpose)},
                        {"transaction_id", view.show(transaction_of(entry.posting))},
                        {"transfer_id", view.show(transfer_of(entry.posting))},
                        {"currency", Context::show(account.currency)},
                        {"amount", entry.line.amount},
                        {"balance", entry.line.balance}};
    });
  }
  return page.finish();
}

void add_book_routes(Router& router) {
  router.query("GET", "/v1/system-accounts", Permission::read_books, list_system_accounts);
  router.query("GET", "/v1/system-accounts/{id}", Permission::read_books, get_system_account);
  router.query("GET", "/v1/system-accounts/{id}/statement", Permission::read_books,
               get_system_statement);
  router.query("GET", "/v1/trial-balance", Permission::read_books, get_trial_balance).slow = true;
}

}  // namespace admin_api
