#include "acquiring/merchants.hpp"

#include "base/text.hpp"
#include "ledger/ledger.hpp"
#include "onboarding/accounts.hpp"
#include "wallets/tables.hpp"

namespace acquiring {
namespace {

base::Date next_payday(Frequency frequency, base::Date today) {
  using namespace std::chrono;
  const base::Date tomorrow = today + days(1);
  if (frequency == Frequency::weekly) return tomorrow + (Monday - weekday(tomorrow));
  if (frequency != Frequency::monthly) return tomorrow;
  const year_month_day date(today);
  return (date.year() / date.month() + months(1)) / 1;
}

}  // namespace

base::Result<Merchant> open_merchant(Tables& tables, onboarding::AccountId id, tables::Step& step) {
  onboarding::Account account = step.at(tables.onboarding.accounts, id);
  if (const Merchant* known = tables.merchants.find({account.customer})) return *known;
  if (!account.is_merchant() || !account.was_approved()) {
    return base::fail(base::ErrorCode::conflict, "account_id", "it is not an approved merchant");
  }
  const base::Currency currency = tables.ledger.accounts.at(account_of(account.wallet)).currency;
  account.takings = ledger::open_wallet_account(
      tables.ledger, {account.tenant, ledger::Role::takings, currency}, step);
  const Merchant merchant{.id = {account.customer},
                          .tenant = account.tenant,
                          .account = id,
                          .wallet = account.wallet,
                          .takings = account.takings,
                          .currency = currency,
                          .is_vendor = account.kind == onboarding::AccountKind::vendor};
  step.put(tables.onboarding.accounts, account);
  step.put(tables.merchants, merchant);
  return merchant;
}

std::optional<Merchant> find_merchant(Tables& tables, const hsm::Keyring& keys,
                                      std::string_view code, tables::Step& step) {
  const auto number = base::parse_digits(code);
  if (!number) return std::nullopt;
  if (*number <= erv::last_entity) {
    const Entity* entity = tables.entities.find(static_cast<std::uint32_t>(*number));
    return entity != nullptr ? std::optional(tables.merchants.at({entity->merchant}))
                             : std::nullopt;
  }
  const onboarding::Claim* claim =
      step.find(tables.onboarding.claims, onboarding::biller_claim(keys, code));
  if (claim == nullptr || !claim->account) return std::nullopt;
  const auto merchant = open_merchant(tables, claim->account, step);
  return merchant ? std::optional(*merchant) : std::nullopt;
}

bool is_trading(const Tables& tables, wallets::CustomerId merchant) {
  return tables.wallets.blocked_customers.find({merchant}) == nullptr;
}

bool is_erased(Tables& tables, wallets::CustomerId merchant, tables::Step& step) {
  return !is_trading(tables, merchant) &&
         step.at(tables.wallets.customers, merchant).erased != base::Instant{};
}

onboarding::Sticker sticker_of(Tables& tables, const hsm::PersonKeys& persons,
                               const Merchant& merchant, tables::Step& step, bool may_name_person) {
  const onboarding::Registry registry{tables.onboarding, persons, step};
  return onboarding::sticker_of(persons, step.at(tables.onboarding.accounts, merchant.account),
                                registry.policy(merchant.tenant), merchant.currency,
                                may_name_person);
}

base::Result<Merchant> give_entity(Tables& tables, Merchant merchant, std::uint32_t entity,
                                   erv::Form form, tables::Step& step) {
  if (entity == 0) {
    if (merchant.entity != 0) return merchant;
    entity = erv::last_entity;
    while (entity > erv::first_entity && tables.entities.find(entity) != nullptr) --entity;
  }
  const Entity* taken = tables.entities.find(entity);
  if (taken != nullptr && taken->merchant != merchant.customer()) {
    return base::fail(base::ErrorCode::conflict, "entity", "another merchant has had it");
  }
  merchant.entity = entity;
  merchant.form = form;
  step.put(tables.entities, Entity{entity, merchant.customer()});
  step.put(tables.merchants, merchant);
  return merchant;
}

std::chrono::sys_seconds start_of(Tables& tables, base::TenantId tenant, base::Date date) {
  using namespace std::chrono;
  sys_time<minutes> before = date - days(1);
  sys_time<minutes> start = date + days(1);
  while (start - before > minutes(1)) {
    const auto middle = before + (start - before) / 2;
    (wallets::tenant_date(tables.wallets, tenant, middle) < date ? before : start) = middle;
  }
  return start;
}

void schedule_payout(Tables& tables, Merchant& merchant, tables::Step& step) {
  const Frequency frequency = merchant.schedule.frequency;
  if (merchant.due != std::chrono::sys_seconds{} || frequency == Frequency::manual) return;
  const base::Date today = wallets::tenant_date(tables.wallets, merchant.tenant, step.now());
  merchant.due = start_of(tables, merchant.tenant, next_payday(frequency, today));
  step.put(tables.due_payouts, DuePayout{{merchant.due, merchant.customer()}});
}

EventId announce(Tables& tables, const Merchant& merchant, Event event, tables::Step& step) {
  event.id = step.next_id(tables.events);
  event.at = step.now();
  event.tenant = merchant.tenant;
  event.customer = merchant.customer();
  event.amount.currency = merchant.currency;
  step.put(tables.events, event);
  step.put(tables.lists, listed(List::events, event.customer, event.id));
  return event.id;
}

bool cover(Tables& tables, wallets::CustomerId id, std::int64_t amount, bool is_forced,
           tables::Step& step) {
  const std::int64_t lacking =
      amount - tables.ledger.accounts.at(tables.merchants.at({id}).takings).available();
  return amount <= 0 || lacking <= 0 || draw_on_wallet(tables, id, lacking, is_forced, step);
}

bool draw_on_wallet(Tables& tables, wallets::CustomerId id, std::int64_t lacking, bool is_forced,
                    tables::Step& step) {
  Merchant merchant = tables.merchants.at({id});
  const ledger::Account& wallet = tables.ledger.accounts.at(account_of(merchant.wallet));
  const bool is_open = wallet.state == ledger::AccountState::open && !wallet.is_mirror;
  const std::int64_t drawn = std::min(lacking, is_open ? wallet.available() : 0);
  if (drawn <= 0 || (drawn < lacking && !is_forced)) return false;
  const wallets::Order order{.flow = wallets::Flow::takings,
                             .from = wallet.id,
                             .to = merchant.takings,
                             .amount = drawn,
                             .description = "To give a payment back"};
  if (!wallets::make_transfer(tables.wallets, order, step)) return false;
  merchant.figures.drawn += drawn;
  announce(tables, merchant, {.type = EventType::drawn, .amount = {drawn}}, step);
  schedule_payout(tables, merchant, step);
  step.put(tables.merchants, merchant);
  return drawn == lacking;
}

}  // namespace acquiring
