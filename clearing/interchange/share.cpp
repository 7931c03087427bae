#include "clearing/interchange/share.hpp"

#include "treasury/billing/month_end.hpp"

namespace clearing::interchange {
namespace {

using treasury::billing::format_month;

Agreement agreement_of(const Tables& own, const treasury::PoolKey& book) {
  const Agreement* stored = own.agreements.find(book);
  return stored != nullptr ? *stored : Agreement{book};
}

std::int64_t bps_of(std::int64_t amount, std::int64_t bps) {
  return base::scale(amount, bps, whole_bps, base::Rounding::half_up).value_or(0);
}

std::int64_t issuer_bps_at(const Terms& terms, std::int64_t volume) {
  std::int64_t bps = 0;
  for (const Terms::Tier& tier : terms.tiers) {
    if (tier.from_volume <= std::max<std::int64_t>(volume, 0)) bps = tier.issuer_bps;
  }
  return bps;
}

auto cannot_share(std::string why) {
  return base::fail(base::ErrorCode::conflict, "month", std::move(why));
}

base::Result<> check_shareable(const clearing::Tables& all, const Agreement& agreement,
                               const MonthKey& key, base::Instant now) {
  using treasury::billing::month_of;
  if (key.month >= month_of(ledger::business_date(all.ledger, key.tenant, now))) {
    return cannot_share("it is not over by the tenant's business date");
  }
  if (key.month < agreement.last_shared) return cannot_share("a later month is shared already");
  MonthKey earlier = key;
  for (earlier.month = std::max(month_after(agreement.last_shared), month_of(base::Date{}));
       earlier.month < key.month; earlier.month = month_after(earlier.month)) {
    if (all.interchange->statements.find(earlier) != nullptr) {
      return cannot_share(fmt::format("share {} first", format_month(earlier.month)));
    }
  }
  return {};
}

ledger::AccountId account_for(clearing::Tables& all, const MonthKey& key, ledger::Role role,
                              tables::Step& step) {
  return ledger::system_account(all.ledger, {key.tenant, role, key.currency}, step);
}

base::Result<> post_share(clearing::Tables& all, const Statement& statement, const Split& split,
                          tables::Step& step) {
  using ledger::Role;
  const MonthKey& key = statement.id;
  const std::tuple<Role, Role, std::int64_t, std::string_view> moves[] = {
      {Role::interchange, Role::sponsor_payable, split.sponsor, "Sponsor's share"},
      {Role::interchange, Role::platform_revenue, split.issuer, "Issuer's share"},
      {Role::interchange, Role::tenant_payable, split.tenant, "Tenant's share"},
      {Role::tenant_payable, Role::network_fees, statement.sums.network_fees, "Network fees"},
      {Role::tenant_payable, Role::rewards, statement.sums.rewards(), "Rewards"}};
  for (const auto& [from, to, amount, what] : moves) {
    if (amount == 0) continue;
    const wallets::Order order{
        .flow = wallets::Flow::interchange_share,
        .from = account_for(all, key, amount > 0 ? from : to, step),
        .to = account_for(all, key, amount > 0 ? to : from, step),
        .amount = std::abs(amount),
        .description = fmt::format("{} for {}", what, format_month(key.month)),
        .is_forced = true};
    if (auto made = wallets::make_transfer(all.wallets, order, step); !made)
      return base::fail(made);
  }
  return {};
}

/// All that it is owed, so also a payment that came back.
base::Result<> pay_sponsor(clearing::Tables& all, const Terms* terms, Statement& statement,
                           tables::Step& step) {
  if (terms == nullptr || !terms->sponsor || terms->sponsor->account.iban.empty()) return {};
  const wallets::BankAccount& payee = terms->sponsor->account;
  const ledger::AccountId from =
      account_for(all, statement.id, ledger::Role::sponsor_payable, step);
  const std::int64_t owed = all.ledger.accounts.at(from).posted;
  if (owed <= 0) return {};
  const std::string description = "Interchange for " + format_month(statement.id.month);
  return order_payment(all.payments, {from, owed, payee, description}, step)
      .map([&](treasury::PaymentId payment) { statement.sponsor_payment = payment; });
}

}  // namespace

const Terms* Agreement::terms_for(Month month) const {
  const auto later = std::ranges::upper_bound(terms, month, {}, &Terms::from);
  return later == terms.begin() ? nullptr : &*std::prev(later);
}

base::Result<> put_terms(Tables& own, const treasury::PoolKey& book, const Terms& terms,
                         tables::Step& step) {
  Agreement agreement = agreement_of(own, book);
  if (terms.from != Month::none && terms.from <= agreement.last_shared) {
    return base::fail(base::ErrorCode::conflict, "from_month", "it is shared already");
  }
  std::erase_if(agreement.terms, [&](const Terms& old) { return old.from >= terms.from; });
  if (agreement.terms.size() >= Agreement::max_terms) {
    return base::fail(base::ErrorCode::limit_exceeded, "from_month",
                      fmt::format("there may be {} sets of terms; one with no month replaces all",
                                  Agreement::max_terms));
  }
  agreement.terms.push_back(terms);
  step.put(own.agreements, agreement);
  return {};
}

std::optional<Split> split_of(const Statement& statement, const Agreement& agreement) {
  if (statement.split) return statement.split;
  const Terms* terms = agreement.terms_for(statement.id.month);
  Split split{.loss_brought = statement.id.month > agreement.last_shared ? agreement.loss : 0,
              .issuer_bps = terms != nullptr ? issuer_bps_at(*terms, statement.sums.volume) : 0};
  const std::int64_t whole = statement.sums.net() - split.loss_brought;
  if (whole <= 0) {
    split.loss_carried = -whole;
    return split;
  }
  if (terms == nullptr) return std::nullopt;
  if (const auto& sponsor = terms->sponsor) {
    split.sponsor = std::min(bps_of(whole, sponsor->bps) + sponsor->fixed, whole);
  }
  split.issuer = bps_of(whole - split.sponsor, split.issuer_bps);
  split.tenant = whole - split.sponsor - split.issuer;
  return split;
}

std::vector<StatementLine> lines_of(const Sums& sums, const std::optional<Split>& split) {
  std::vector<StatementLine> lines;
  std::int64_t total = 0;
  const auto line = [&](std::string_view kind, std::int64_t amount) {
    lines.push_back({kind, amount});
    total += amount;
  };
  const auto subtotal = [&](std::string_view kind) { lines.push_back({kind, total, true}); };
  line("gross_interchange", sums.on_purchases);
  line("cash", sums.on_cash);
  line("refunds", sums.on_refunds);
  line("disputes_and_other", sums.on_others);
  subtotal("net_interchange");
  if (!split) return lines;
  line("loss_brought_forward", -split->loss_brought);
  line("loss_carried_forward", split->loss_carried);
  subtotal("to_share");
  line("sponsor_share", -split->sponsor);
  line("issuer_share", -split->issuer);
  subtotal("tenant_share");
  line("network_fees", -sums.network_fees);
  line("cashback", -sums.cashback);
  line("redeemed_points", -sums.redeemed_points);
  subtotal("net_to_tenant");
  return lines;
}

base::Result<bool> share_month(clearing::Tables& all, treasury::billing::Tables& billing,
                               const MonthKey& month, tables::Step& step) {
  Tables& own = *all.interchange;
  const Statement* stored = own.statements.find(month);
  Statement statement = stored != nullptr ? *stored : Statement{month};
  if (statement.split) return false;
  Agreement agreement = agreement_of(own, month.book());
  if (auto due = check_shareable(all, agreement, month, step.now()); !due) return base::fail(due);
  const std::optional<Split> split = split_of(statement, agreement);
  if (!split) return cannot_share("the tenant has no interchange terms for it in this currency");
  const auto paid = post_share(all, statement, *split, step).and_then([&] {
    return pay_sponsor(all, agreement.terms_for(month.month), statement, step);
  });
  if (!paid) return base::fail(paid);
  note_card_income(billing, month.book(),
                   {split->tenant, statement.sums.network_fees, statement.sums.rewards()}, step);
  statement.split = split;
  statement.shared = step.now();
  agreement.last_shared = month.month;
  agreement.loss = split->loss_carried;
  step.put(own.statements, statement);
  step.put(own.agreements, agreement);
  return true;
}

}  // namespace clearing::interchange
