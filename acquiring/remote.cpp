#include "acquiring/remote.hpp"

#include <fmt/core.h>

#include "acquiring/books.hpp"
#include "issuing/handlers.hpp"
#include "onboarding/challenges.hpp"
#include "wallets/tables.hpp"

namespace acquiring {
namespace {

using base::ErrorCode;

tl::unexpected<base::Error> past_the_ledgers_limit() {
  return base::fail(ErrorCode::limit_exceeded, "amount", "a balance would pass its limit");
}

/// A vendor has a phone, and no server for a webhook.
void text_receipt(Tables& tables, const Payment& payment, tables::Step& step) {
  step.put(
      tables.onboarding.errands,
      onboarding::Errand{.id = {onboarding::ErrandKind::receipt, payment.id.number},
                         .party = std::string(onboarding::sms_party),
                         .customer = payment.customer,
                         .text = fmt::format("Recebeu {}. Codigo {}.", format_money(payment.amount),
                                             payment.approval_code.view())});
}

void count_in_bill(Tables& tables, const Payment& payment, std::int64_t amount,
                   tables::Step& step) {
  if (!payment.bill) return;
  Bill bill = step.at(tables.bills, payment.bill);
  bill.paid += amount;
  bill.last_payment = payment.id;
  step.put(tables.bills, bill);
}

}  // namespace

std::optional<Payment> receive(Tables& tables, const Payee& payee, Payment payment,
                               tables::Step& step) {
  const std::int64_t amount = payment.amount.minor_units;
  const bool is_for_invoice =
      payee.has_unknown_reference || (payee.bill && payee.bill->kind == BillKind::invoice);
  payment.kind = Kind::sale;
  payment.priced_as =
      is_for_invoice ? wallets::Flow::bill_acceptance : wallets::Flow::qr_acceptance;
  payment.status = Status::paid;
  payment.reason = Reason::approved;
  payment.approval_code = issuing::new_approval_code(step);
  payment.fit = fit_of(payee, amount);
  if (payee.bill) {
    payment.bill = payee.bill->id;
    payment.is_late = step.now() >= payee.bill->expires;
  }
  open_payment(tables, payee.merchant.customer(), payment, step);
  if (!post_booking(tables, payment, book(tables, payment, amount, step), EventType::received,
                    step))
    return std::nullopt;
  step.put(tables.payments, payment);
  count_in_bill(tables, payment, amount, step);
  if (payee.merchant.is_vendor) text_receipt(tables, payment, step);
  return payment;
}

bool take_back(Tables& tables, Payment payment, tables::Step& step) {
  const Booking booking = book(tables, payment, 0, step);
  cover(tables, payment.customer, booking.cost(), true, step);
  count_in_bill(tables, payment, booking.gross, step);
  if (!post_booking(tables, payment, booking, EventType::reversed, step)) return false;
  payment.status = Status::reversed;
  step.put(tables.payments, payment);
  return true;
}

base::Error to_error(Reason refusal, std::string field) {
  switch (refusal) {
    case Reason::invalid_merchant:
      return {ErrorCode::not_found, std::move(field), "no active merchant of ours has this code"};
    case Reason::unknown_bill:
      return {ErrorCode::not_found, "reference", "the merchant has no such invoice or code"};
    case Reason::currency_mismatch:
      return {ErrorCode::invalid_value, "currency", "the merchant is paid in another currency"};
    case Reason::invalid_amount:
      return {ErrorCode::invalid_value, "amount", "is not what the merchant has asked for"};
    default: return {ErrorCode::conflict, "status", std::string(text_of(refusal).explanation)};
  }
}

base::Result<Payment> pay_from_wallet(Tables& tables, const hsm::PersonKeys& persons,
                                      const Payee& payee, const WalletOrder& order,
                                      tables::Step& step) {
  const Merchant& merchant = payee.merchant;
  const wallets::Wallet wallet = step.at(tables.wallets.wallets, order.wallet);
  const base::Money amount{order.amount != 0 ? order.amount : payee.amount,
                           tables.ledger.accounts.at(account_of(wallet.id)).currency};
  if (amount.minor_units == 0 && !payee.bill)
    return base::fail(ErrorCode::required, "amount", "is required, since the code has none");
  if (const Reason refusal = check_payee(tables, payee, amount, step.now());
      refusal != Reason::none) {
    return tl::unexpected(to_error(refusal, "payload"));
  }
  if (wallet.customer == merchant.customer())
    return base::fail(ErrorCode::invalid_value, "wallet_id", "a merchant cannot pay itself");
  if (order.approval) {
    const auto used = use_approval({tables.onboarding, persons, step}, order.approval,
                                   wallet.customer, {amount, merchant.wallet});
    if (!used) return base::fail(used);
  }
  Payment payment{
      .tenant = merchant.tenant,
      .customer = merchant.customer(),
      .means = Means::wallet,
      .amount = amount,
      .counterparty = {.pool = wallet.tenant != merchant.tenant ? wallet.tenant : base::TenantId{}},
      .wallet = wallet.id};
  const auto transfer = wallets::make_transfer(
      tables.wallets,
      {.flow = wallets::Flow::merchant_payment,
       .from = account_of(wallet.id),
       .to = wallets_counterpart(tables, payment, step),
       .amount = amount.minor_units,
       .description =
           "Merchant " +
           std::to_string(step.at(tables.onboarding.accounts, merchant.account).biller_code),
       .is_approved = static_cast<bool>(order.approval)},
      step);
  if (!transfer) {
    base::Error error = transfer.error();
    if (error.field == "from") error.field = "wallet_id";
    return tl::unexpected(error);
  }
  payment.transfer = *transfer;
  if (auto booked = receive(tables, payee, payment, step)) return *std::move(booked);
  return past_the_ledgers_limit();
}

base::Result<Payment> refund_to_wallet(Tables& tables, const Payment& sale, std::int64_t amount,
                                       tables::Step& step) {
  if (sale.means != Means::wallet) {
    return base::fail(ErrorCode::conflict, "id",
                      sale.terminal ? "a card is refunded at a terminal"
                                    : "only a wallet's payment can be refunded here");
  }
  const std::int64_t left = sale.standing - sale.refunded;
  if (!sale.is_refundable() || left == 0)
    return base::fail(ErrorCode::conflict, "status", "nothing of it is left to refund");
  if (amount == 0) amount = left;
  if (amount > left)
    return base::fail(ErrorCode::limit_exceeded, "amount",
                      "it is more than is left of the payment");
  if (!is_trading(tables, sale.customer))
    return base::fail(ErrorCode::conflict, "id", "the merchant is not active");

  Payment refund{.kind = Kind::refund,
                 .means = Means::wallet,
                 .priced_as = sale.priced_as,
                 .status = Status::paid,
                 .reason = Reason::approved,
                 .amount = {amount, sale.amount.currency},
                 .original = sale.id,
                 .counterparty = sale.counterparty,
                 .wallet = sale.wallet};
  open_payment(tables, sale.customer, refund, step);
  if (!cover(tables, refund.customer, amount, false, step)) {
    return base::fail(ErrorCode::insufficient_funds, "amount",
                      "the merchant's takings and wallet cannot cover it");
  }
  const auto transfer = wallets::make_transfer(
      tables.wallets,
      {.flow = wallets::Flow::merchant_refund,
       .from = wallets_counterpart(tables, refund, step),
       .to = account_of(refund.wallet),
       .amount = amount,
       .description = step.at(tables.wallets.transfers, sale.transfer).order.description},
      step);
  if (!transfer) return base::fail(transfer);
  refund.transfer = *transfer;
  if (!post_booking(tables, refund, book(tables, refund, amount, step), EventType::refunded, step))
    return past_the_ledgers_limit();
  claim_refund(tables, refund, amount, step);
  step.put(tables.payments, refund);
  return refund;
}

}  // namespace acquiring
