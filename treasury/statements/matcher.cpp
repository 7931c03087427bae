#include "treasury/statements/matcher.hpp"

#include "wallets/wallets.hpp"

namespace treasury::statements {
namespace {

using ledger::Role;

Result unmatched(Cause cause, std::string detail) {
  return {.match = Match::suspense, .cause = cause, .detail = std::move(detail)};
}

Result other_amount(std::string_view reference, base::Money amount) {
  return unmatched(Cause::wrong_amount,
                   fmt::format("{} is for {}", reference, base::format_money(amount)));
}

bool can_be_recalled(const Line& line) {
  return line.facts.amount > 0 && line.facts.origin == Origin::entry &&
         (line.result.match == Match::deposit || line.result.match == Match::suspense);
}

}  // namespace

std::vector<AlikeCredits::Key> alike_keys(const PoolKey& pool, const Facts& facts) {
  std::vector<AlikeCredits::Key> keys;
  const std::int64_t size = std::abs(facts.amount);
  if (facts.bank_reference != 0) {
    keys.push_back({pool.tenant, pool.currency, size, 0, facts.bank_reference});
  }
  if (facts.references.wallet != 0) {
    keys.push_back({pool.tenant, pool.currency, size, facts.references.wallet, 0});
  }
  return keys;
}

void record(Tables& tables, Line line, Result result, tables::Step& step) {
  const bool was_open = line.result.match == Match::suspense;
  const bool is_open = result.match == Match::suspense;
  if (is_open && !was_open) step.put(tables.open_items, OpenItem{{line.id}});
  if (was_open && !is_open) step.erase(tables.open_items, {line.id});
  if (result.account) result.role = tables.wallets.ledger.accounts.at(result.account).role;
  line.result = std::move(result);
  line.updated = step.now();
  step.put(tables.lines, line);
}

Matcher::Matcher(Tables& tables, const Line& line, Role whereabouts, tables::Step& step)
    : tables_(tables),
      line_(line),
      step_(step),
      size_(std::abs(line.facts.amount)),
      is_credit_(line.facts.amount > 0),
      via_(account(whereabouts)) {}

ledger::AccountId Matcher::account(Role role) {
  return ledger::system_account(tables_.wallets.ledger, {line_.tenant, role, line_.currency},
                                step_);
}

bool Matcher::is_ours(base::TenantId tenant, base::Currency currency) const {
  return tenant == line_.tenant && currency == line_.currency;
}

Result Matcher::match() {
  const Facts& facts = line_.facts;
  switch (facts.origin) {
    case Origin::entry: break;
    case Origin::imported_funds: return to_account(Role::migration);
    case Origin::opening_balance:
      return unmatched(Cause::opening_balance, "the pool held this before its first statement");
    case Origin::gap: return unmatched(Cause::gap, "the statements before this one are missing");
  }
  // The charge for a payment often repeats its reference.
  if (facts.nature == Nature::charge) return to_account(Role::bank_charges);
  if (facts.nature == Nature::interest) return to_account(Role::bank_interest);
  const References& found = facts.references;
  if (auto result = by_own_reference()) return *std::move(result);
  if (line_.float_number != 0) return on_float();
  if (found.has_several) return unmatched(Cause::several_references, "it has different references");
  if (auto result = by_bill_reference()) return *std::move(result);
  if (is_credit_ && found.wallet != 0) return to_wallet({found.wallet});
  if (!is_credit_ && (facts.is_reversal || found.wallet != 0)) {
    LineId deposit = facts.is_reversal ? find_deposit(0, facts.bank_reference) : LineId{};
    if (!deposit) deposit = find_deposit(found.wallet, 0);
    return deposit ? recall(deposit)
                   : unmatched(Cause::no_deposit, "no deposit that it could recall was found");
  }
  // Many numbers that are not references have eleven digits.
  if (found == References{.bills = found.bills})
    return unmatched(Cause::no_reference, "it has no valid reference");
  return unmatched(Cause::unknown_reference, "this pool has nothing with its reference");
}

/// A reference of ours comes before a wallet's, which a payout's text may have too.
std::optional<Result> Matcher::by_own_reference() {
  const References& found = line_.facts.references;
  if (found.payment != 0) {
    Result result = to_payment({found.payment});
    if (result.cause != Cause::unknown_reference) return result;
  }
  if (found.credit != 0 && is_credit_) {
    Result result = to_credit({found.credit});
    if (result.cause != Cause::unknown_reference) return result;
  }
  if (found.net != 0 && found.wallet == 0) {
    Result result = to_net({found.net}, false);
    const bool may_fit_another = line_.float_number != 0 && result.match == Match::suspense &&
                                 tables_.payments.nets != nullptr &&
                                 tables_.payments.nets->find(net_line(false));
    if (result.cause != Cause::unknown_reference && !may_fit_another) return result;
  }
  return std::nullopt;
}

std::optional<Result> Matcher::by_bill_reference() {
  Bills* const bills = tables_.payments.bills;
  if (bills == nullptr || !is_credit_) return std::nullopt;
  BillId only;
  for (const std::uint64_t token : line_.facts.references.bills) {
    const BillId id = bills->find(token, step_);
    if (!id || id == only) continue;
    if (only || line_.facts.references.wallet != 0) {
      return unmatched(Cause::several_references, "it has different references");
    }
    only = id;
  }
  return only ? std::optional(to_bill(only)) : std::nullopt;
}

Result Matcher::to_bill(BillId id) {
  Bills* const bills = tables_.payments.bills;
  const ledger::Account* takings =
      bills != nullptr ? tables_.wallets.ledger.accounts.find(bills->payee(id, step_)) : nullptr;
  if (takings == nullptr || !is_ours(takings->tenant, takings->currency) ||
      line_.float_number != 0) {
    return unmatched(Cause::unknown_reference, "this pool's merchants have no such invoice");
  }
  if (!is_credit_) return unmatched(Cause::wrong_amount, "only a credit pays an invoice");
  Result result = move_to(takings->id);
  if (result.match == Match::suspense) return result;
  bills->note_paid(id, size_, result.transfer, step_);
  result.match = Match::collection;
  result.bill = id;
  return result;
}

/// A network's debit has no reference of ours. Only here is an amount enough, since no customer
/// pays into a float.
Result Matcher::on_float() {
  const Nets* nets = tables_.payments.nets;
  if (const NetId id = nets != nullptr ? nets->find(net_line(false)) : NetId{}) {
    return to_net(id, false);
  }
  return unmatched(Cause::no_reference, "it names no top-up, and no settlement has its amount");
}

NetLine Matcher::net_line(bool is_assigned, std::int64_t covers) const {
  return {line_.id.number,
          line_.facts.booked,
          {-line_.facts.amount, line_.currency},
          is_assigned,
          covers};
}

/// For what the books keep in `card_float`, where a float's own line is to begin with.
Result Matcher::into_float() {
  return via_ == account(Role::card_float) ? Result{Match::account} : to_account(Role::card_float);
}

Result Matcher::to_net(NetId id, bool is_assigned, std::int64_t covers) {
  using base::ErrorCode;
  Nets* nets = tables_.payments.nets;
  if (nets == nullptr) return unmatched(Cause::unknown_reference, "there is no such settlement");
  const auto paid =
      wallets::check_transfer(tables_.wallets, order_to(account(Role::card_float)), step_)
          .and_then([&] { return nets->pay(id, net_line(is_assigned, covers), step_); });
  if (paid) return {.match = Match::settlement, .transfer = into_float().transfer, .net = id};
  const auto& [code, field, message] = paid.error();
  if (code == ErrorCode::not_found) return unmatched(Cause::unknown_reference, message);
  if (code == ErrorCode::invalid_value) return unmatched(Cause::wrong_amount, message);
  return unmatched(code == ErrorCode::conflict ? Cause::wrong_status : Cause::refused, message);
}

/// Its tenant's `card_float` has had it since it was ordered.
Result Matcher::to_float_top_up(PaymentId id) {
  const BankPayment* found = step_.find(tables_.payments.payments, id);
  if (found == nullptr || found->order.flow != wallets::Flow::card_float ||
      found->amount.currency != line_.currency ||
      found->order.creditor.iban != tables_.payments.pools.at(line_.pool()).account.iban) {
    return unmatched(Cause::unknown_reference, "this float has no such top-up");
  }
  BankPayment payment = *found;
  if (payment.amount.minor_units != line_.facts.amount) {
    return other_amount(reference_of(id), payment.amount);
  }
  if (payment.is_in_float || payment.status > PaymentStatus::paid) {
    return unmatched(Cause::wrong_status, reference_of(id) + " has arrived before, or has failed");
  }
  Result moved = into_float();
  if (moved.match == Match::suspense) return moved;
  payment.is_in_float = true;
  step_.put(tables_.payments.payments, payment);
  return {.match = Match::float_top_up, .transfer = moved.transfer, .payment = id};
}

/// The one kind of expected credit that is paid into a float. It goes to its tenant's part of that.
Result Matcher::to_offramp_payment(CreditId id) {
  ledger::Tables& books = tables_.wallets.ledger;
  const ExpectedCredit* credit = step_.find(tables_.payments.credits, id);
  if (credit == nullptr || credit->amount.currency != line_.currency ||
      books.accounts.at(credit->account).role != Role::offramp) {
    return unmatched(Cause::unknown_reference, "this float expects no such credit");
  }
  if (credit->amount.minor_units != line_.facts.amount) {
    return other_amount(reference_of(id), credit->amount);
  }
  const ledger::AccountId part =
      ledger::system_account(books, {credit->tenant, Role::card_float, line_.currency}, step_);
  const auto done = receive_credit(tables_.payments, id, step_, part);
  if (!done) return unmatched(Cause::wrong_status, done.error().message);
  return {.match = Match::expected_credit, .transfer = into_float().transfer, .credit = id};
}

LineId Matcher::find_deposit(std::uint64_t wallet, std::uint64_t bank_reference) {
  const AlikeCredits* alike = step_.find(
      tables_.alike_credits, {line_.tenant, line_.currency, size_, wallet, bank_reference});
  if (alike == nullptr) return {};
  step_.load(tables_.lines, std::span<const LineId>(alike->lines));
  for (auto id = alike->lines.rbegin(); id != alike->lines.rend(); ++id) {
    if (*id < line_.id && can_be_recalled(step_.at(tables_.lines, *id))) return *id;
  }
  return {};
}

wallets::Order Matcher::order_to(ledger::AccountId other) const {
  return {.flow = wallets::Flow::bank_line,
          .from = is_credit_ ? via_ : other,
          .to = is_credit_ ? other : via_,
          .amount = size_,
          .description = "Bank statement of " + base::format_date(line_.facts.booked),
          .is_forced = true};
}

Result Matcher::move_to(ledger::AccountId other) {
  const auto moved = wallets::make_transfer(tables_.wallets, order_to(other), step_);
  if (!moved) return unmatched(Cause::refused, moved.error().message);
  return {.match = Match::account, .account = other, .transfer = *moved};
}

Result Matcher::to_account(Role role) { return move_to(account(role)); }

Result Matcher::to_wallet(wallets::WalletId id) {
  const ledger::Account* found = tables_.wallets.ledger.accounts.find(account_of(id));
  if (found == nullptr || found->role != Role::wallet || !is_ours(found->tenant, found->currency)) {
    return unmatched(Cause::unknown_reference, "this pool has no such wallet");
  }
  if (found->state == ledger::AccountState::closed)
    return unmatched(Cause::wallet_closed, "the wallet is closed");
  if (!is_credit_) return move_to(account_of(id));
  const auto channel = wallets::usable_channel(tables_.wallets, line_.tenant,
                                               wallets::Flow::bank_deposit, line_.currency, {});
  if (!channel)
    return unmatched(Cause::no_channel, "exactly one channel must be enabled for bank_deposit");
  const wallets::Order order{
      .flow = wallets::Flow::bank_deposit,
      .from = via_,
      .to = account_of(id),
      .amount = size_,
      .channel = (*channel)->id,
      .description = "Bank deposit of " + base::format_date(line_.facts.booked)};
  const auto made = wallets::make_transfer(tables_.wallets, order, step_);
  if (made) return {.match = Match::deposit, .account = order.to, .transfer = *made};
  const auto& [code, field, message] = made.error();
  if (code == base::ErrorCode::limit_exceeded) return unmatched(Cause::limit, message);
  if (code == base::ErrorCode::conflict) return unmatched(Cause::wallet_blocked, message);
  const bool is_empty =
      tables_.wallets.ledger.accounts.at(account_of((*channel)->source)).available() < size_;
  return unmatched(is_empty ? Cause::empty_source : Cause::refused, message);
}

Result Matcher::to_payment(PaymentId id) {
  if (line_.float_number != 0) return to_float_top_up(id);
  const BankPayment* payment = step_.find(tables_.payments.payments, id);
  if (payment == nullptr || !is_ours(payment->tenant, payment->amount.currency)) {
    return unmatched(Cause::unknown_reference, "this pool has no such payment");
  }
  if (payment->amount.minor_units != size_) return other_amount(reference_of(id), payment->amount);
  const ledger::AccountId origin = payment->order.from;
  const auto done = is_credit_
                        ? return_payment(tables_.payments, id, "the bank returned it", step_, via_)
                        : mark_paid(tables_.payments, id, step_, via_);
  if (!done) return unmatched(Cause::wrong_status, done.error().message);
  if (is_credit_ && tables_.wallets.ledger.accounts.at(origin).role == Role::bank_suspense) {
    // The one result in suspense whose money has moved: the refund has put it there.
    return {.match = Match::suspense,
            .cause = Cause::return_failed,
            .detail = "it was sent back to its payer, and has come back again",
            .payment = id};
  }
  return {.match = is_credit_ ? Match::returned_payment : Match::payment, .payment = id};
}

Result Matcher::to_credit(CreditId id) {
  if (line_.float_number != 0) return to_offramp_payment(id);
  const ExpectedCredit* credit = step_.find(tables_.payments.credits, id);
  if (credit == nullptr || !is_ours(credit->tenant, credit->amount.currency)) {
    return unmatched(Cause::unknown_reference, "this pool expects no such credit");
  }
  if (credit->amount.minor_units != line_.facts.amount)
    return other_amount(reference_of(id), credit->amount);
  const auto done = receive_credit(tables_.payments, id, step_, via_);
  if (!done) return unmatched(Cause::wrong_status, done.error().message);
  return {.match = Match::expected_credit, .credit = id};
}

Result Matcher::recall(LineId deposit) {
  const Line* found = step_.find(tables_.lines, deposit);
  if (found == nullptr || !is_ours(found->tenant, found->currency)) {
    return unmatched(Cause::unknown_reference, "this pool has no such line");
  }
  if (found->facts.amount != -line_.facts.amount || !can_be_recalled(*found)) {
    return unmatched(Cause::no_deposit, "that line is no standing deposit of the same amount");
  }
  const Line credit = *found;
  Result result{.account = credit.result.account, .transfer = credit.result.transfer};
  if (credit.result.match == Match::suspense) {
    result = to_account(Role::bank_suspense);
    if (result.match == Match::suspense) return result;
  } else if (tables_.wallets.ledger.accounts.at(result.account).state ==
             ledger::AccountState::closed) {
    return unmatched(Cause::wallet_closed, "the wallet that was credited is closed");
  } else {
    const wallets::Reversal reversal{.cause = "the bank recalled it", .instead_of_from = via_};
    const auto done = wallets::reverse_transfer(tables_.wallets, result.transfer, reversal, step_);
    if (!done) return unmatched(Cause::wrong_status, done.error().message);
  }
  record(tables_, credit,
         {.match = Match::recalled,
          .account = credit.result.account,
          .transfer = credit.result.transfer,
          .other_line = line_.id},
         step_);
  result.match = Match::recall;
  result.other_line = deposit;
  return result;
}

}  // namespace treasury::statements
