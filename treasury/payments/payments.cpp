#include "treasury/payments/payments.hpp"

#include "base/names.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/wallets.hpp"

namespace treasury {
namespace {

constexpr std::string_view creditor_context = "creditor";

/// `via`, or else the tenant's account in that role.
ledger::AccountId payment_account(PaymentTables& tables, const auto& row, ledger::Role role,
                                  tables::Step& step, ledger::AccountId via = {}) {
  if (via) return via;
  return ledger::system_account(tables.wallets.ledger, {row.tenant, role, row.amount.currency},
                                step);
}

base::Result<BankPayment> payment_that_is(PaymentTables& tables, PaymentId id, bool is_paid,
                                          tables::Step& step) {
  using enum PaymentStatus;
  const BankPayment& payment = step.at(tables.payments, id);
  if (is_paid ? payment.status == paid : payment.status == waiting || payment.status == filed) {
    return payment;
  }
  return base::fail(base::ErrorCode::conflict, "status",
                    fmt::format("payment {} is {}", reference_of(id), name_of(payment.status)));
}

void move_payment_on(PaymentTables& tables, BankPayment& payment, PaymentStatus status,
                     std::string_view cause, tables::Step& step) {
  if (payment.status == PaymentStatus::waiting) {
    step.erase(tables.lists, listing(List::waiting_payments, payment.tenant, payment.id).id);
  }
  if (payment.order.top_up && status != PaymentStatus::paid) {
    step.put(tables.lists, listing(List::unreturned_top_ups, payment.order.top_up));
  }
  payment.status = status;
  payment.cause = cause;
  payment.updated = step.now();
  step.put(tables.payments, payment);
}

base::Result<> check_refundable(PaymentTables& tables, const BankPayment& payment,
                                tables::Step& step) {
  if (!payment.order.payout) return {};
  const ledger::AccountId wallet =
      step.at(tables.wallets.transfers, payment.order.payout).order.from;
  if (tables.wallets.ledger.accounts.at(wallet).state != ledger::AccountState::closed) return {};
  return base::fail(base::ErrorCode::conflict, "", "the wallet to refund is closed");
}

}  // namespace

PaymentTables::PaymentTables(tables::Catalog& catalog, wallets::Tables& money)
    : wallets(money),
      pools(catalog),
      pools_by_account(catalog),
      payments(catalog),
      files(catalog),
      credits(catalog),
      lists(catalog) {}

PaymentTables::~PaymentTables() = default;

std::string_view name_of(PaymentStatus status) {
  return base::name_among({"none", "waiting", "filed", "paid", "returned", "rejected"}, status);
}

std::string_view name_of(CreditStatus status) {
  return base::name_among({"none", "expected", "received"}, status);
}

std::string reference_of(PaymentId id) {
  return wallets::format_friendly_id(payment_letter, id.number);
}

std::string reference_of(CreditId id) {
  return wallets::format_friendly_id(credit_letter, id.number);
}

hsm::Sealed seal_creditor(const hsm::Keyring& keys, const wallets::BankAccount& account) {
  return keys.seal(creditor_context, tables::to_bytes(account));
}

base::Result<wallets::BankAccount> creditor_of(const hsm::Keyring& keys,
                                               const PaymentOrder& order) {
  if (order.sealed_creditor.bytes.empty()) return order.creditor;
  return keys.unseal(creditor_context, order.sealed_creditor).map([](const std::string& clear) {
    return tables::from_bytes<wallets::BankAccount>(clear);
  });
}

base::Result<PaymentId> order_payment(PaymentTables& tables, const PaymentOrder& order,
                                      tables::Step& step) {
  if (order.sealed_creditor.bytes.empty() &&
      (order.creditor.iban.empty() || order.creditor.holder.empty())) {
    return base::fail(base::ErrorCode::required, "creditor", "needs a holder and an IBAN");
  }
  const ledger::Account& from = tables.wallets.ledger.accounts.at(order.from);
  BankPayment payment{.id = step.next_id(tables.payments),
                      .tenant = from.tenant,
                      .amount = {order.amount, from.currency},
                      .order = order,
                      .status = PaymentStatus::waiting,
                      .created = step.now(),
                      .updated = step.now()};
  const wallets::Order transfer{
      .flow = order.flow,
      .from = order.from,
      .to = payment_account(tables, payment, ledger::Role::payments_in_transit, step),
      .amount = order.amount,
      .description = order.description,
      // The payout has just credited it, whatever its destination owed before.
      .is_forced = static_cast<bool>(order.payout)};
  return wallets::make_transfer(tables.wallets, transfer, step).map([&](wallets::TransferId made) {
    payment.transfer = made;
    step.put(tables.payments, payment);
    step.put(tables.lists, listing(List::payments, payment.tenant, payment.id));
    step.put(tables.lists, listing(List::waiting_payments, payment.tenant, payment.id));
    return payment.id;
  });
}

base::Result<> mark_paid(PaymentTables& tables, PaymentId id, tables::Step& step,
                         ledger::AccountId via) {
  auto payment = payment_that_is(tables, id, false, step);
  if (!payment) return base::fail(payment);
  const wallets::Order order{
      .flow = wallets::Flow::bank_line,
      .from = payment_account(tables, *payment, ledger::Role::payments_in_transit, step),
      .to = payment_account(tables, *payment, ledger::Role::pool, step, via),
      .amount = payment->amount.minor_units,
      .description = reference_of(id)};
  return wallets::make_transfer(tables.wallets, order, step).map([&](wallets::TransferId /*made*/) {
    move_payment_on(tables, *payment, PaymentStatus::paid, "", step);
  });
}

base::Result<> return_payment(PaymentTables& tables, PaymentId id, std::string_view cause,
                              tables::Step& step, ledger::AccountId via) {
  auto payment = payment_that_is(tables, id, true, step);
  if (!payment) return base::fail(payment);
  const wallets::TransferId first =
      payment->order.payout ? payment->order.payout : payment->transfer;
  return check_refundable(tables, *payment, step)
      .and_then([&] {
        const wallets::Reversal reversal{
            .cause = std::string(cause),
            .instead_of_to = payment_account(tables, *payment, ledger::Role::pool, step, via)};
        return wallets::reverse_transfer(tables.wallets, first, reversal, step);
      })
      .map([&] { move_payment_on(tables, *payment, PaymentStatus::returned, cause, step); });
}

base::Result<> reject_payment(PaymentTables& tables, PaymentId id, std::string_view cause,
                              tables::Step& step) {
  auto payment = payment_that_is(tables, id, false, step);
  if (!payment) return base::fail(payment);
  const auto reverse = [&](wallets::TransferId transfer, const wallets::Reversal& how) {
    return transfer ? wallets::reverse_transfer(tables.wallets, transfer, how, step)
                    : base::Result<>();
  };
  wallets::Reversal refund{std::string(cause)};
  // A closed wallet takes nothing, and no statement will ever bring this money out of transit.
  if (!check_refundable(tables, *payment, step)) {
    refund.refunds_charge = false;
    refund.instead_of_from = payment_account(tables, *payment, ledger::Role::adjustments, step);
  }
  return reverse(payment->order.payout, refund)
      .and_then([&] { return reverse(payment->transfer, {std::string(cause)}); })
      .map([&] { move_payment_on(tables, *payment, PaymentStatus::rejected, cause, step); });
}

base::Result<CreditId> expect_credit(PaymentTables& tables, const NewCredit& credit,
                                     tables::Step& step) {
  const ledger::Account& account = tables.wallets.ledger.accounts.at(credit.account);
  base::invariant(account.tenant == credit.tenant, "a credit is to its own tenant's account");
  if (credit.amount <= 0 || credit.amount > base::max_amount) {
    return base::fail(base::ErrorCode::invalid_value, "amount",
                      fmt::format("must be from 1 to {}", base::max_amount));
  }
  const CreditId id = step.next_id(tables.credits);
  step.put(tables.credits, ExpectedCredit{.id = id,
                                          .tenant = credit.tenant,
                                          .amount = {credit.amount, account.currency},
                                          .account = credit.account,
                                          .description = credit.description,
                                          .status = CreditStatus::expected,
                                          .created = step.now(),
                                          .updated = step.now()});
  step.put(tables.lists, listing(List::credits, credit.tenant, id));
  return id;
}

base::Result<> receive_credit(PaymentTables& tables, CreditId id, tables::Step& step,
                              ledger::AccountId via) {
  ExpectedCredit credit = step.at(tables.credits, id);
  if (credit.status != CreditStatus::expected) {
    return base::fail(base::ErrorCode::conflict, "status",
                      fmt::format("credit {} has been received already", reference_of(id)));
  }
  const wallets::Order order{.flow = wallets::Flow::cleared_funds,
                             .from = payment_account(tables, credit, ledger::Role::pool, step, via),
                             .to = credit.account,
                             .amount = credit.amount.minor_units,
                             .description = reference_of(id)};
  return wallets::make_transfer(tables.wallets, order, step).map([&](wallets::TransferId made) {
    credit.status = CreditStatus::received;
    credit.transfer = made;
    credit.updated = step.now();
    step.put(tables.credits, credit);
  });
}

const ExpectedCredit* find_credit(PaymentTables& tables, std::string_view reference,
                                  tables::Step& step) {
  const auto number = wallets::parse_friendly_id(credit_letter, reference);
  return number ? step.find(tables.credits, CreditId{*number}) : nullptr;
}

}  // namespace treasury
