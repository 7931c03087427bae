#include "treasury/statements/matching.hpp"

#include "treasury/statements/matcher.hpp"

namespace treasury::statements {
namespace {

void note_credit(Tables& tables, const PoolKey& pool, const Line& line, tables::Step& step) {
  for (const AlikeCredits::Key& key : alike_keys(pool, line.facts)) {
    const AlikeCredits* stored = step.find(tables.alike_credits, key);
    AlikeCredits alike = stored != nullptr ? *stored : AlikeCredits{key};
    if (alike.lines.size() == AlikeCredits::max_lines) alike.lines.erase(alike.lines.begin());
    alike.lines.push_back(line.id);
    step.put(tables.alike_credits, alike);
  }
}

base::Result<Result> match_or_suspend(Tables& tables, const Line& line, tables::Step& step) {
  if (line.facts.amount == 0) return Result{};
  const auto at_bank = line.float_number != 0 ? ledger::Role::card_float : ledger::Role::pool;
  Matcher matcher(tables, line, at_bank, step);
  Result result = matcher.match();
  if (result.match != Match::suspense || result.cause == Cause::return_failed) return result;
  const Result moved = matcher.to_account(ledger::Role::bank_suspense);
  if (!moved.transfer) return base::fail(base::ErrorCode::limit_exceeded, "", moved.detail);
  result.transfer = moved.transfer;
  return result;
}

base::Result<Line> line_in_suspense(Tables& tables, LineId id, tables::Step& step) {
  const Line& line = step.at(tables.lines, id);
  if (line.result.match == Match::suspense) return line;
  return base::fail(base::ErrorCode::conflict, "id", "the line is not in suspense");
}

base::Result<> resolve(Tables& tables, LineId id, std::string_view field,
                       base::FunctionRef<Result(Matcher&)> attempt, tables::Step& step) {
  const auto line = line_in_suspense(tables, id, step);
  if (!line) return base::fail(line);
  Matcher matcher(tables, *line, ledger::Role::bank_suspense, step);
  Result result = attempt(matcher);
  if (result.match == Match::suspense && result.cause != Cause::return_failed) {
    const bool is_unknown = result.cause == Cause::unknown_reference && !field.empty();
    return base::fail(is_unknown ? base::ErrorCode::not_found : base::ErrorCode::conflict,
                      std::string(field), result.detail);
  }
  record(tables, *line, std::move(result), step);
  return {};
}

}  // namespace

StatementId open_statement(Tables& tables, PostedStatement statement, tables::Step& step) {
  statement.id = step.next_id(tables.statements);
  statement.created = step.now();
  const PoolKey pool = statement.pool();
  const PoolHead* stored = tables.heads.find(pool);
  PoolHead head =
      stored != nullptr ? *stored : PoolHead{.id = pool, .first_day = statement.first_day};
  head.statement = statement.id;
  head.closing_day = std::max(head.closing_day, statement.closing_day);
  step.put(tables.statements, statement);
  step.put(tables.heads, head);
  return statement.id;
}

void load_for(Tables& tables, const PoolKey& pool, std::span<const Facts> lines,
              tables::Step& step) {
  std::vector<wallets::WalletId> wallets;
  std::vector<PaymentId> payments;
  std::vector<AlikeCredits::Key> alike;
  std::vector<std::uint64_t> bills;
  for (const Facts& facts : lines) {
    std::ranges::copy(facts.references.bills, std::back_inserter(bills));
    if (facts.references.wallet != 0) wallets.push_back({facts.references.wallet});
    if (facts.references.payment != 0) payments.push_back({facts.references.payment});
    std::ranges::copy(alike_keys(pool, facts), std::back_inserter(alike));
  }
  if (tables.payments.bills != nullptr) tables.payments.bills->load(bills, step);
  step.load(tables.wallets.wallets, std::span<const wallets::WalletId>(wallets));
  step.load(tables.payments.payments, std::span<const PaymentId>(payments));
  step.load(tables.alike_credits, std::span<const AlikeCredits::Key>(alike));
  std::vector<wallets::CustomerId> customers;
  for (const wallets::WalletId id : wallets) {
    const wallets::Wallet* wallet = step.find(tables.wallets.wallets, id);
    if (wallet != nullptr && wallet->customer) customers.push_back(wallet->customer);
  }
  step.load(tables.wallets.customers, std::span<const wallets::CustomerId>(customers));
}

base::Result<LineId> post_line(Tables& tables, const PoolKey& pool, const Facts& facts,
                               const hsm::Sealed& narrative, tables::Step& step) {
  PoolHead head = tables.heads.at(pool);
  PostedStatement statement = step.at(tables.statements, head.statement);
  head.balance += facts.amount;
  head.latest_day = std::max({head.latest_day, facts.booked, facts.value});
  const Line line{.id = step.next_id(tables.lines),
                  .tenant = pool.tenant,
                  .currency = pool.currency,
                  .statement = head.statement,
                  .previous = head.last_line,
                  .balance = head.balance,
                  .latest_day = head.latest_day,
                  .facts = facts,
                  .narrative = narrative,
                  .created = step.now(),
                  .float_number = pool.float_number};
  const auto result = match_or_suspend(tables, line, step);
  if (!result) return base::fail(result);
  record(tables, line, *result, step);
  if (facts.amount > 0) note_credit(tables, pool, line, step);
  head.last_line = statement.last_line = line.id;
  ++statement.lines_posted;
  if (result->match == Match::suspense) ++statement.lines_suspended;
  step.put(tables.statements, statement);
  step.put(tables.heads, head);
  return line.id;
}

base::Result<> assign(Tables& tables, LineId id, const Assignment& to, tables::Step& step) {
  const auto by = [&](std::string_view field, auto attempt) {
    return resolve(tables, id, field, attempt, step);
  };
  if (to.wallet) return by("wallet_id", [&](Matcher& it) { return it.to_wallet(to.wallet); });
  if (to.payment) return by("payment_id", [&](Matcher& it) { return it.to_payment(to.payment); });
  if (to.credit) return by("credit_id", [&](Matcher& it) { return it.to_credit(to.credit); });
  if (to.deposit) return by("deposit_line_id", [&](Matcher& it) { return it.recall(to.deposit); });
  if (to.bill) {
    return by("collection_request_id", [&](Matcher& it) { return it.to_bill(to.bill); });
  }
  if (to.net)
    return by("settlement_id", [&](Matcher& it) { return it.to_net(to.net, true, to.covers); });
  return by("account", [&](Matcher& it) { return it.to_account(to.account); });
}

base::Result<> retry(Tables& tables, LineId id, tables::Step& step) {
  return resolve(tables, id, "", [](Matcher& it) { return it.match(); }, step);
}

base::Result<> send_back(Tables& tables, LineId id, const hsm::Sealed& creditor,
                         tables::Step& step) {
  const auto line = line_in_suspense(tables, id, step);
  if (!line) return base::fail(line);
  if (line->facts.amount < 0) {
    return base::fail(base::ErrorCode::conflict, "id", "only a credit can be returned");
  }
  if (line->float_number != 0) {
    return base::fail(base::ErrorCode::conflict, "id", "payments are ordered only from a pool");
  }
  const PaymentOrder order{
      .from = ledger::system_account(
          tables.wallets.ledger, {line->tenant, ledger::Role::bank_suspense, line->currency}, step),
      .amount = line->facts.amount,
      .description = "Return of your transfer of " + base::format_date(line->facts.booked),
      .sealed_creditor = creditor};
  return order_payment(tables.payments, order, step).map([&](PaymentId payment) {
    record(tables, *line, {.match = Match::sent_back, .payment = payment}, step);
    step.put(tables.sent_back, SentBack{{payment}, id});
  });
}

void note_rejected(Tables& tables, PaymentId id, tables::Step& step) {
  const SentBack* sent = step.find(tables.sent_back, SentBack::Key{id});
  if (sent == nullptr) return;
  const std::string cause = step.at(tables.payments.payments, id).cause;
  record(tables, step.at(tables.lines, sent->line),
         {.match = Match::suspense,
          .cause = Cause::return_failed,
          .detail = "the bank rejected its return: " + cause,
          .payment = id},
         step);
}

}  // namespace treasury::statements
