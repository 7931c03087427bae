#include "acquiring/payouts.hpp"

#include "onboarding/payments.hpp"
#include "store/vault.hpp"
#include "wallets/tables.hpp"

namespace acquiring {
namespace {

base::Result<onboarding::Method> bank_account_of(Tables& tables, const Merchant& merchant,
                                                 onboarding::MethodId id, tables::Step& step) {
  const onboarding::Method* method = step.find(tables.onboarding.methods, id);
  if (method == nullptr || method->customer != merchant.customer()) {
    return base::fail(base::ErrorCode::not_found, "payment_method_id",
                      "the merchant has no such payment method");
  }
  if (method->type == onboarding::MethodType::bank_account &&
      method->stage == onboarding::Stage::active)
    return *method;
  return base::fail(base::ErrorCode::conflict, "payment_method_id",
                    "it is not a verified, active bank account");
}

tl::unexpected<base::Error> takings_too_low() {
  return base::fail(base::ErrorCode::insufficient_funds, "amount", "the takings are too low");
}

/// The wallet's limit on its balance applies.
base::Result<> pay_to_wallet(Tables& tables, const Merchant& merchant, std::int64_t amount,
                             Payout& payout, tables::Step& step) {
  const wallets::Order order{.flow = wallets::Flow::merchant_payout,
                             .from = merchant.takings,
                             .to = account_of(merchant.wallet),
                             .amount = amount,
                             .description = "Takings"};
  return wallets::make_transfer(tables.wallets, order, step).map([&](wallets::TransferId id) {
    payout.transfer = id;
    payout.fee = step.at(tables.wallets.transfers, id).charge.total();
    payout.amount.minor_units = amount - payout.fee;
  });
}

/// The money only passes through the wallet, so its limits on what leaves apply, and no other.
base::Result<> pay_to_bank(Tables& tables, const hsm::PersonKeys& persons, const Merchant& merchant,
                           const PayoutOrder& order, Payout& payout, tables::Step& step) {
  constexpr auto flow = wallets::Flow::bank_payout;
  const auto method = bank_account_of(tables, merchant, order.method, step);
  if (!method) return base::fail(method);
  const auto channel = usable_channel(tables.wallets, merchant.tenant, flow, merchant.currency, {});
  if (!channel) return base::fail(channel);
  const wallets::Tariff* tariff = find_tariff(
      tables.wallets, {merchant.tenant, flow, merchant.currency, (*channel)->id}, step.now());
  const auto fee_of = [&](std::int64_t amount) {
    return tariff != nullptr ? tariff->charge_on(amount).total() : 0;
  };

  const std::int64_t available = tables.ledger.accounts.at(merchant.takings).available();
  std::int64_t amount = order.amount;
  for (std::int64_t too_much = available + 1; order.amount == 0 && too_much - amount > 1;) {
    const std::int64_t middle = amount + (too_much - amount) / 2;
    (middle + fee_of(middle) <= available ? amount : too_much) = middle;
  }
  payout.amount.minor_units = amount;
  payout.fee = fee_of(amount);
  if (amount == 0 || amount + payout.fee > available) return takings_too_low();

  const wallets::Order through{.flow = wallets::Flow::takings,
                               .from = merchant.takings,
                               .to = account_of(merchant.wallet),
                               .amount = amount + payout.fee,
                               .description = "Takings, for the bank"};
  return wallets::make_transfer(tables.wallets, through, step)
      .and_then([&](wallets::TransferId id) {
        payout.transfer = id;
        return order_payment(
            {tables.onboarding, persons, step}, *method,
            {onboarding::Direction::payout, merchant.wallet, {}, amount, order.approval});
      })
      .map([&](const onboarding::MethodPayment& payment) { payout.to_bank = payment.id; });
}

Payout begin_payout(Tables& tables, const Merchant& merchant, onboarding::MethodId method,
                    tables::Step& step) {
  return {.id = step.next_id(tables.payouts),
          .tenant = merchant.tenant,
          .customer = merchant.customer(),
          .created = step.now(),
          .method = method,
          .amount = {0, merchant.currency}};
}

void put_payout(Tables& tables, const Payout& payout, tables::Step& step) {
  step.put(tables.payouts, payout);
  step.put(tables.lists, listed(List::payouts, payout.customer, payout.id));
}

void unschedule(Tables& tables, Merchant& merchant, tables::Step& step) {
  if (merchant.due == std::chrono::sys_seconds{}) return;
  step.erase(tables.due_payouts,
             DuePayout::Key{std::exchange(merchant.due, {}), merchant.customer()});
}

base::Result<Payout> try_payout(Tables& tables, const hsm::PersonKeys& persons,
                                const Merchant& merchant, tables::Step& step) {
  try {
    return pay_out(tables, persons, merchant.customer(), {merchant.schedule.method}, step);
  } catch (const store::Vault::LostShare&) {
    // Or it would stay due, and keep every merchant after it waiting.
    return base::fail(base::ErrorCode::damaged, "payment_method_id", "the vault has lost its key");
  }
}

}  // namespace

base::Result<Payout> pay_out(Tables& tables, const hsm::PersonKeys& persons, wallets::CustomerId id,
                             const PayoutOrder& order, tables::Step& step) {
  Merchant merchant = tables.merchants.at({id});
  const std::int64_t available = tables.ledger.accounts.at(merchant.takings).available();
  if (!is_trading(tables, id))
    return base::fail(base::ErrorCode::conflict, "account_id", "the merchant is not active");
  if (available <= 0 || order.amount > available) return takings_too_low();

  Payout payout = begin_payout(tables, merchant, order.method, step);
  const auto paid = order.method
                        ? pay_to_bank(tables, persons, merchant, order, payout, step)
                        : pay_to_wallet(tables, merchant,
                                        order.amount != 0 ? order.amount : available, payout, step);
  if (!paid) return base::fail(paid);
  const std::int64_t taken = payout.amount.minor_units + payout.fee;
  payout.figures = std::exchange(merchant.figures, {.opening = merchant.figures.balance() - taken});
  payout.through = announce(tables, merchant,
                            {.type = EventType::paid_out,
                             .amount = {-payout.amount.minor_units},
                             .fee = payout.fee,
                             .payout = payout.id},
                            step);
  payout.after = std::exchange(merchant.paid_through, payout.through);
  put_payout(tables, payout, step);
  step.put(tables.merchants, merchant);
  return payout;
}

base::Result<Merchant> set_schedule(Tables& tables, Merchant merchant, const Schedule& schedule,
                                    tables::Step& step) {
  if (schedule.method) {
    if (const auto method = bank_account_of(tables, merchant, schedule.method, step); !method)
      return base::fail(method);
  }
  unschedule(tables, merchant, step);
  merchant.schedule = schedule;
  if (merchant.figures.balance() != 0) schedule_payout(tables, merchant, step);
  step.put(tables.merchants, merchant);
  return merchant;
}

void pay_out_when_due(Tables& tables, const hsm::PersonKeys& persons, const DuePayout::Key& due,
                      tables::Step& step) {
  Merchant merchant = tables.merchants.at({due.merchant});
  if (merchant.due != due.due) return;
  if (const std::int64_t available = tables.ledger.accounts.at(merchant.takings).available();
      available < 0) {
    draw_on_wallet(tables, due.merchant, -available, true, step);
    merchant = tables.merchants.at({due.merchant});
  } else if (available > 0) {
    auto payout = try_payout(tables, persons, merchant, step);
    if (!payout) {
      step.undo();
      const std::string failure = payout.error().text();
      payout = begin_payout(tables, merchant, merchant.schedule.method, step);
      payout->failure = failure;
      announce(tables, merchant, {.type = EventType::payout_failed, .payout = payout->id}, step);
    }
    payout->is_scheduled = true;
    put_payout(tables, *payout, step);
    merchant = tables.merchants.at({due.merchant});
  }
  unschedule(tables, merchant, step);
  if (merchant.figures.balance() != 0) schedule_payout(tables, merchant, step);
  step.put(tables.merchants, merchant);
}

}  // namespace acquiring
