#include "acquiring/books.hpp"

#include "acquiring/batches.hpp"
#include "acquiring/days.hpp"
#include "base/text.hpp"
#include "wallets/tables.hpp"

namespace acquiring {
namespace {

using ledger::Role;

/// A merchant never pays more than it is paid.
wallets::Charge fee_on(const Tables& tables, const Payment& payment, std::int64_t amount,
                       base::Instant now) {
  if (payment.kind == Kind::refund) return {};
  const wallets::Tariff* tariff =
      payment.standing == 0
          ? find_tariff(tables.wallets,
                        {payment.tenant, payment.priced_as, payment.amount.currency}, now)
          : tables.wallets.tariffs.find(payment.fee.tariff);
  if (tariff == nullptr) return {};
  wallets::Charge fee = tariff->charge_on(amount);
  if (fee.total() <= amount) return fee;
  fee.stamp_tax =
      base::scale(fee.stamp_tax, amount, fee.total(), base::Rounding::half_up).value_or(0);
  fee.commission = amount - fee.stamp_tax;
  return fee;
}

ledger::AccountId account_for(Tables& tables, base::TenantId tenant, const Payment& payment,
                              tables::Step& step) {
  const Role role = payment.counterparty.link ? Role::institutions : Role::other_pools;
  return ledger::system_account(tables.ledger, {tenant, role, payment.amount.currency}, step);
}

bool add_within_limit(std::int64_t& total, std::int64_t more) {
  total += more;
  return std::abs(total) < ledger::max_balance / 4;
}

}  // namespace

void open_payment(Tables& tables, wallets::CustomerId id, Payment& payment, tables::Step& step) {
  Merchant merchant = tables.merchants.at({id});
  payment.id = step.next_id(tables.payments);
  payment.tenant = merchant.tenant;
  payment.customer = id;
  payment.created = step.now();
  payment.previous = std::exchange(merchant.last_payment, payment.id);
  step.put(tables.merchants, merchant);

  const std::uint64_t era = payment.id.number / reference_modulus;
  const ReferenceEras* known = tables.eras.find(0);
  if (known != nullptr && known->eras.back() == era) return;
  ReferenceEras more = known != nullptr ? *known : ReferenceEras{};
  more.eras.push_back(era);
  step.put(tables.eras, more);
}

const Payment* find_by_reference(Tables& tables, std::string_view reference, tables::Step& step) {
  const auto digits = base::parse_digits(reference);
  const ReferenceEras* known = tables.eras.find(0);
  if (!digits || *digits >= reference_modulus || known == nullptr) return nullptr;
  for (auto era = known->eras.rbegin(); era != known->eras.rend(); ++era) {
    if (const Payment* found = step.find(tables.payments, {*era * reference_modulus + *digits}))
      return found;
  }
  return nullptr;
}

Booking book(Tables& tables, const Payment& payment, std::int64_t standing, tables::Step& step) {
  Booking booking{.standing = standing,
                  .gross = (standing - payment.standing) * (payment.kind == Kind::refund ? -1 : 1),
                  .fee = fee_on(tables, payment, standing, step.now())};
  booking.more_fee = booking.fee.total() - payment.fee.total();
  if (booking.gross == 0) return booking;

  const ledger::AccountId takings = tables.merchants.at({payment.customer}).takings;
  const bool is_own_card = payment.means == Means::own_card;
  wallets::Legs& legs = is_own_card && !payment.counterparty ? booking.for_card : booking.own;
  // Within one pool, a wallet's or a bank's money reaches the takings by a transfer.
  if (is_own_card || payment.counterparty) legs.push_back({takings, booking.gross});
  if (payment.counterparty)
    legs.push_back({account_for(tables, payment.tenant, payment, step), -booking.gross});
  if (is_own_card && payment.counterparty) {
    booking.for_card.push_back(
        {account_for(tables, payment.counterparty.pool, payment, step), booking.gross});
  }
  wallets::add_charge(tables.ledger, payment.priced_as, booking.fee - payment.fee, takings, {},
                      legs, step);
  return booking;
}

bool post_booking(Tables& tables, Payment& payment, const Booking& booking, EventType type,
                  tables::Step& step) {
  if (booking.gross == 0) return true;
  Merchant merchant = tables.merchants.at({payment.customer});
  Figures& figures = merchant.figures;
  const std::int64_t more = booking.standing - payment.standing;
  const ledger::Entry entry{ledger::Purpose::acquiring,
                            payment.id.number,
                            {booking.own.data(), booking.own.size()},
                            ledger::Overdraft::allow};
  if (!add_within_limit(payment.kind == Kind::refund ? figures.refunds : figures.payments, more) ||
      !add_within_limit(figures.fees, booking.more_fee) ||
      (!booking.own.empty() && !ledger::post(tables.ledger, entry, step))) {
    return false;
  }
  if (payment.terminal) count_in_batch(tables, payment, booking.standing, step);
  if (payment.counterparty) count_in_day(tables, payment, booking.standing, step);
  payment.standing = booking.standing;
  payment.fee = booking.fee;
  announce(
      tables, merchant,
      {.type = type, .amount = {booking.gross}, .fee = booking.more_fee, .payment = payment.id},
      step);
  schedule_payout(tables, merchant, step);
  step.put(tables.merchants, merchant);
  return true;
}

ledger::AccountId wallets_counterpart(Tables& tables, const Payment& payment, tables::Step& step) {
  return payment.counterparty ? account_for(tables, payment.counterparty.pool, payment, step)
                              : tables.merchants.at({payment.customer}).takings;
}

void claim_refund(Tables& tables, const Payment& payment, std::int64_t amount, tables::Step& step) {
  if (payment.kind != Kind::refund) return;
  Payment sale = step.at(tables.payments, payment.original);
  sale.refunded += amount;
  step.put(tables.payments, sale);
}

}  // namespace acquiring
