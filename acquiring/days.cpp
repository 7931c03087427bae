#include "acquiring/days.hpp"

#include <fmt/core.h>

#include "acquiring/outbox.hpp"
#include "issuing/tables.hpp"

namespace acquiring {
namespace {

/// Requests wait at most so long for a day to close. If it has not, it is tried again later.
constexpr std::chrono::seconds longest_pause{2};
constexpr std::chrono::seconds between_tries{30};

base::Date platforms_date(const Tables& tables, const tables::Step& step) {
  return ledger::business_date(tables.ledger, {}, step.now());
}

issuing::Totals as_link_counts_it(const Payment& payment, std::int64_t standing) {
  const bool is_refund = payment.kind == Kind::refund;
  const std::int64_t more = standing - payment.standing;
  issuing::Totals totals{payment.amount.currency};
  if (more > 0) {
    (is_refund ? totals.credits : totals.debits) = {payment.standing == 0 ? 1 : 0, more};
  } else {
    (is_refund ? totals.reversed_credits : totals.reversed_debits) = {standing == 0 ? 1 : 0, -more};
  }
  return totals;
}

/// A link's own period has just been closed.
Day end_day(Tables& tables, Counterparty other, tables::Step& step) {
  Day day{.id = step.next_id(tables.days),
          .counterparty = other.id,
          .institution = other.institution,
          .date = other.dues.empty() ? platforms_date(tables, step) : other.date,
          .closed = step.now(),
          .dues = std::exchange(other.dues, {})};
  if (other.id.link) {
    const issuing::Source& source = tables.issuing.sources.at(other.id.link);
    for (const issuing::Totals& totals : source.closed) day.totals.push_back({totals});
    if (day.totals.empty()) day.totals.emplace_back();
    other.period_closed = source.closed_at;
  }
  other.last_day = day.id;
  other.is_asked_to_close = false;
  step.put(tables.days, day);
  step.put(tables.counterparties, other);
  return day;
}

void close_day(Tables& tables, const Counterparty& other, tables::Step& step) {
  const issuing::SourceId link = other.id.link;
  // No peer's message has this name, so none is taken for its repeat.
  if (link)
    issuing::cut_over(tables.issuing, link, {.acquirer = step.next_id(tables.days).number}, step);
  const Day day = end_day(tables, other, step);
  if (!other.is_issuer) return;
  const std::uint64_t cutover =
      store_advice(tables, link, {.topic = Topic::cutover, .day = day.id, .date = day.date}, step);
  for (const Day::Compared& each : day.totals) {
    store_advice(tables, link,
                 {.topic = Topic::totals,
                  .day = day.id,
                  .date = day.date,
                  .totals = each.ours,
                  .after = cutover},
                 step);
  }
}

void note_agreement(Tables& tables, DayId id, base::Currency currency, bool agrees,
                    std::optional<std::int64_t> their_net, tables::Step& step) {
  Day day = step.at(tables.days, id);
  for (Day::Compared& each : day.totals) {
    const bool is_meant = currency == base::Currency::none || each.ours.currency == currency;
    if (!is_meant || each.agreement == Agreement::agreed) continue;
    each.agreement = agrees ? Agreement::agreed : Agreement::differs;
    each.their_net = their_net;
  }
  step.put(tables.days, day);
}

base::Result<> settle_due(Tables& tables, const Day& day, Due& due,
                          const wallets::BankAccount& institutions_account, tables::Step& step) {
  const auto [net, currency] = due.net;
  const base::TenantId other = day.counterparty.pool;
  const base::TenantId creditor = net > 0 ? due.tenant : other;
  const base::TenantId debtor = net > 0 ? other : due.tenant;
  const auto account = [&](base::TenantId tenant) {
    return ledger::system_account(
        tables.ledger,
        {tenant, other ? ledger::Role::other_pools : ledger::Role::institutions, currency}, step);
  };
  for (const base::TenantId tenant : {creditor, debtor}) {
    if (!tenant || find_pool(tables.bank, tenant, currency) != nullptr) continue;
    return base::fail(
        base::ErrorCode::conflict, "id",
        fmt::format("tenant {} has no pool account in {}",
                    tables.wallets.tenants.at(tenant).slug.view(), base::currency_code(currency)));
  }
  treasury::PaymentOrder order{
      .amount = std::abs(net),
      .creditor = institutions_account,
      .description = "Merchants' payments of " + base::format_date(day.date)};
  if (creditor) {
    const auto credit = expect_credit(
        tables.bank, {creditor, order.amount, account(creditor), order.description}, step);
    if (!credit) return base::fail(credit);
    due.credit = *credit;
    order.creditor = find_pool(tables.bank, creditor, currency)->account;
    order.description = treasury::reference_of(*credit) + ' ' + order.description;
  }
  if (!debtor) return {};
  if (order.creditor.iban.empty()) {
    return base::fail(base::ErrorCode::required, "account",
                      "is required, since the institution is owed money");
  }
  order.from = account(debtor);
  return order_payment(tables.bank, order, step).map([&](treasury::PaymentId id) {
    due.payment = id;
  });
}

/// A reversal waits behind it, and makes it needless.
bool is_superseded(Tables& tables, const Advice& advice, tables::Step& step) {
  return advice.topic == Topic::completion &&
         step.at(tables.payments, advice.payment).standing == 0;
}

}  // namespace

void register_link(Tables& tables, const Counterparty& link, tables::Step& step) {
  const Counterparty* known = tables.counterparties.find(link.id);
  Counterparty other = known != nullptr ? *known : link;
  other.institution = link.institution;
  other.is_issuer = link.is_issuer;
  other.closes_day = link.closes_day;
  other.period_closed = tables.issuing.sources.at(link.id.link).closed_at;
  if (known == nullptr || tables::to_bytes(*known) != tables::to_bytes(other))
    step.put(tables.counterparties, other);
}

void count_in_day(Tables& tables, const Payment& payment, std::int64_t standing,
                  tables::Step& step) {
  const CounterpartyKey& key = payment.counterparty;
  const Counterparty* known = tables.counterparties.find(key);
  Counterparty other = known != nullptr ? *known : Counterparty{.id = key, .closes_day = true};
  if (other.dues.empty()) other.date = platforms_date(tables, step);
  auto due = std::ranges::find_if(other.dues, [&](const Due& each) {
    return each.tenant == payment.tenant && each.net.currency == payment.amount.currency;
  });
  if (due == other.dues.end())
    due = other.dues.insert(due, {payment.tenant, {0, payment.amount.currency}});
  const issuing::Totals totals = as_link_counts_it(payment, standing);
  due->net.minor_units -= totals.net();
  step.put(tables.counterparties, other);
  if (key.link) add_to_totals(tables.issuing, key.link, totals, step);
}

void close_day_if_over(Tables& tables, const CounterpartyKey& key, tables::Step& step) {
  Counterparty other = tables.counterparties.at(key);
  const bool is_over = other.is_asked_to_close || (other.closes_day && !other.dues.empty() &&
                                                   other.date < platforms_date(tables, step));
  if (!is_over || other.closing == Closing::cutting_over) return;
  if (other.open == 0) {
    other.closing = other.is_issuer ? Closing::cutting_over : Closing::no;
    other.paused_until = step.now() + longest_pause;
    return close_day(tables, other, step);
  }
  const Advice* oldest = tables.advices.find({key.link, other.first_advice});
  const bool is_in_vain = oldest != nullptr && !oldest->refused_with.empty();
  if (is_in_vain || step.now() < other.paused_until + between_tries) return;
  other.closing = Closing::draining;
  other.paused_until = step.now() + longest_pause;
  step.put(tables.counterparties, other);
}

void ask_to_close_day(Tables& tables, const CounterpartyKey& key, tables::Step& step) {
  Counterparty other = tables.counterparties.at(key);
  other.is_asked_to_close = true;
  step.put(tables.counterparties, other);
  close_day_if_over(tables, key, step);
}

void follow_peers_totals(Tables& tables, issuing::SourceId link,
                         const issuing::Reconciliation* outcome, tables::Step& step) {
  const issuing::Source source = tables.issuing.sources.at(link);
  if (source.closed_at != tables.counterparties.at({link}).period_closed)
    end_day(tables, tables.counterparties.at({link}), step);
  const DayId day = tables.counterparties.at({link}).last_day;
  // Totals that agree with the open period say nothing of the closed one.
  if (outcome == nullptr || !day || outcome->in_balance == source.awaits_reconciliation) return;
  note_agreement(tables, day, outcome->ours.currency, outcome->in_balance, std::nullopt, step);
}

void acknowledge(Tables& tables, const Advice::Key& key, const Acknowledgement& answer,
                 tables::Step& step) {
  const Advice* found = tables.advices.find(key);
  if (found == nullptr) return;
  Advice advice = *found;
  if (!answer.is_final && !is_superseded(tables, advice, step)) {
    if (std::exchange(advice.refused_with, answer.code) != answer.code)
      step.put(tables.advices, advice);
    return;
  }
  if (advice.topic == Topic::totals) {
    // Only the net can agree after a timeout, when we cannot know whether its request was counted.
    const bool agrees = answer.net ? answer.net == advice.totals.net() : answer.is_in_balance;
    note_agreement(tables, advice.day, advice.totals.currency, agrees, answer.net, step);
  }
  erase_advice(tables, key, step);
}

base::Result<Day> settle_day(Tables& tables, Day day, const wallets::BankAccount& account,
                             tables::Step& step) {
  if (day.settled != base::Instant{})
    return base::fail(base::ErrorCode::conflict, "id", "the day is being settled already");
  for (Due& due : day.dues) {
    if (due.net.minor_units == 0) continue;
    if (const auto ordered = settle_due(tables, day, due, account, step); !ordered)
      return base::fail(ordered);
  }
  day.settled = step.now();
  step.put(tables.days, day);
  return day;
}

}  // namespace acquiring
