#include "treasury/billing/month_end.hpp"

#include <gtest/gtest.h>

#include "tests/store/stepped_store.hpp"
#include "treasury/partner/incoming.hpp"
#include "treasury/partner/outgoing.hpp"
#include "treasury/partner/settlement.hpp"
#include "wallets/wallets.hpp"

namespace treasury::billing {
namespace {

struct BillingSchema {
  explicit BillingSchema(tables::Catalog& catalog)
      : books(catalog),
        core(catalog, books),
        payments(catalog, core),
        bank(catalog, core),
        billing(catalog) {}
  ledger::Tables books;
  wallets::Tables core;
  PaymentTables payments;
  partner::Tables bank;
  Tables billing;
};

/// A tenant in Maputo, two hours ahead of UTC, that charges 2.94 and 2% of tax on transfers.
class MonthEnd : public testing::Test {
 protected:
  static constexpr auto mzn = base::Currency::mzn;
  using Flow = wallets::Flow;
  using Role = ledger::Role;

  void SetUp() override {
    store.run([&](tables::Step& step) {
      wallets::Tables& core = rows().core;
      tenant = create_tenant(core, "kul", "Kul", step).value();
      wallets::Tenant row = core.tenants.at(tenant);
      row.time_zone = "Africa/Maputo";
      step.put(core.tenants, row);
      payer =
          open_wallet(core, {.tenant = tenant, .currency = mzn, .opening_balance = 1'000'000}, step)
              .value();
      payee = open_wallet(core, {tenant, mzn}, step).value();
      shop = open_wallet(
                 core,
                 {.tenant = tenant, .currency = mzn, .role = Role::destination, .name = "Airtime"},
                 step)
                 .value();
      airtime = put_channel(core,
                            {.tenant = tenant,
                             .name = "Airtime",
                             .flow = Flow::value_added,
                             .currency = mzn,
                             .enabled = true,
                             .destination = shop},
                            step)
                    .value();
      bank = put_channel(core,
                         {.tenant = tenant,
                          .name = "Bank",
                          .flow = Flow::to_partner_bank,
                          .currency = mzn,
                          .enabled = true,
                          .link = "bank"},
                         step)
                 .value();
      EXPECT_TRUE(add_tariff(core,
                             {.tenant = tenant,
                              .flow = Flow::transfer,
                              .currency = mzn,
                              .commission = {294},
                              .stamp_tax_bps = 200},
                             step));
    });
  }

  void TearDown() override {
    tables::Findings findings;
    verify(store.stored, findings);
    partner::verify(store.stored, findings);
    EXPECT_EQ(findings.faults(), std::vector<std::string>{});
  }

  BillingSchema& rows() { return store.tables(); }
  void at(std::string_view time) {
    store.now = base::parse_instant(time).value_or(base::Instant{});
  }
  static Month month(std::string_view text) { return parse_month(text).value_or(Month::none); }

  template <class Function>
  auto attempt(Function function) {
    std::invoke_result_t<Function, tables::Step&> result;
    store.run([&](tables::Step& step) {
      result = function(step);
      if (!result) step.undo();
    });
    return result;
  }

  wallets::TransferId pay(Flow flow, wallets::WalletId to, wallets::ChannelId channel = {}) {
    return attempt([&](tables::Step& step) {
             return make_transfer(rows().core,
                                  {flow, account_of(payer), account_of(to), 10'000, channel}, step);
           })
        .value();
  }

  void transfer_at_bank() {
    const partner::BankMessage message{
        .key = {"bank", 1, ++stan}, .tenant = "kul", .amount = {10'000, mzn}};
    store.run(
        [&](tables::Step& step) { EXPECT_EQ(receive(rows().bank, message, step).charge, 300); });
  }

  base::Result<Invoice> close(const Survey& survey, std::string_view text) {
    return attempt([&](tables::Step& step) {
             return close_month(rows().billing, rows().payments, survey, month(text), account,
                                step);
           })
        .map([&](const Closed& closed) { return store.stored.at<Invoice>(closed.invoice); });
  }
  base::Result<Invoice> close(std::string_view text) {
    return close(survey_open_months(store.stored, {tenant, mzn}), text);
  }

  base::Result<Closed> remit(std::string_view text) {
    return attempt([&](tables::Step& step) {
      return remit_stamp_tax(rows().billing, rows().payments, {tenant, mzn}, month(text), account,
                             step);
    });
  }

  std::int64_t balance(Role role) {
    return partner::position_of(store.stored, {tenant, role, mzn}).balance;
  }

  const wallets::BankAccount account{"Kul", "MZ59000100000011834194157"};
  test::SteppedStore<BillingSchema> store;
  base::TenantId tenant;
  wallets::WalletId payer, payee, shop;
  wallets::ChannelId airtime, bank;
  std::uint32_t stan = 0;
};

TEST_F(MonthEnd, FollowsTheTenantsClockAndRunsOnce) {
  at("2026-03-31T21:59:59Z");
  pay(Flow::transfer, payee);
  EXPECT_EQ(close("2026-03").error().code, base::ErrorCode::conflict);
  at("2026-03-31T22:00:00Z");
  pay(Flow::transfer, payee);
  pay(Flow::transfer, payee);
  const Invoice march = close("2026-03").value();
  EXPECT_EQ(march.total(), 294);
  store.restart();
  EXPECT_EQ(close("2026-03").value().id, march.id);
  EXPECT_EQ(balance(Role::payments_in_transit), 294);
  at("2026-06-02");
  EXPECT_EQ(close("2026-05").error().message, "close 2026-04 first");
  const Invoice april = close("2026-04").value();
  EXPECT_EQ(april.total(), 588);
  EXPECT_EQ(april.number, 2U);
  EXPECT_EQ(balance(Role::commission), 0);
  EXPECT_EQ(balance(Role::tenant_payable), 0);
}

TEST_F(MonthEnd, RefusesASurveyThatMissedAPostingOfTheMonth) {
  const Survey early = survey_open_months(store.stored, {tenant, mzn});
  pay(Flow::transfer, payee);
  at("2026-04-01");
  EXPECT_EQ(close(early, "2026-03").error().code, base::ErrorCode::unavailable);
}

TEST_F(MonthEnd, CarriesForwardWhatTheBankHasNotPaid) {
  transfer_at_bank();
  const auto claim = attempt([&](tables::Step& step) {
    return settle(rows().bank, rows().payments, {tenant, Role::bank_fees_receivable, mzn}, {},
                  step);
  });
  at("2026-04-02");
  const Invoice march = close("2026-03").value();
  EXPECT_EQ(march.carried_forward, 294);
  EXPECT_FALSE(march.payment);

  EXPECT_TRUE(attempt([&](tables::Step& step) {
    return receive_credit(rows().payments, claim.value().credit, step);
  }));
  at("2026-05-02");
  transfer_at_bank();  // May's debt is not April's.
  EXPECT_EQ(close("2026-04").value().total(), 294);
  EXPECT_EQ(balance(Role::bank_commission), 294);
}

TEST_F(MonthEnd, SettlesProceedsAndPassesOnThirdPartiesFees) {
  EXPECT_TRUE(attempt([&](tables::Step& step) {
    return add_tariff(rows().core,
                      {.tenant = tenant,
                       .flow = Flow::card_load,
                       .currency = mzn,
                       .commission = {100},
                       .third_party = {30}},
                      step);
  }));
  pay(Flow::card_load, payee);
  pay(Flow::value_added, shop, airtime);
  at("2026-04-02");
  pay(Flow::value_added, shop, airtime);
  const Invoice march = close("2026-03").value();
  EXPECT_EQ(march.value_added, 10'000);
  EXPECT_EQ(march.total(), 100 + 10'000 - 30);
  EXPECT_EQ(balance(Role::third_party_costs), 0);
  at("2026-05-02");
  EXPECT_EQ(close("2026-04").value().total(), 10'000);
}

TEST_F(MonthEnd, RemitsTaxOnceAndSetsOffALaterRefund) {
  const wallets::TransferId refunded = pay(Flow::transfer, payee);
  transfer_at_bank();
  at("2026-04-02");
  EXPECT_FALSE(remit("2026-03"));
  EXPECT_EQ(close("2026-03").value().tax_due, 12);
  EXPECT_TRUE(remit("2026-03").value().is_new);
  EXPECT_FALSE(remit("2026-03").value().is_new);
  EXPECT_EQ(balance(Role::stamp_tax) + balance(Role::bank_stamp_tax), 0);

  EXPECT_TRUE(attempt([&](tables::Step& step) {
    return reverse_transfer(rows().core, refunded, {"a mistake"}, step);
  }));
  at("2026-05-02");
  EXPECT_EQ(close("2026-04").value().total(), -294);
  for (int i = 0; i < 3; ++i) pay(Flow::transfer, payee);
  at("2026-06-02");
  const Invoice may = close("2026-05").value();
  EXPECT_EQ(may.total(), 2 * 294);
  EXPECT_EQ(may.tax_due, 2 * 6);
}

TEST_F(MonthEnd, EarnsNothingFromALegThatAnOperatorReleasedBeforeItsApproval) {
  const auto id = attempt([&](tables::Step& step) {
                    return start_leg(rows().bank, {payer, 10'000, bank}, step);
                  }).value();
  store.run([&](tables::Step& step) { mark_sent(rows().bank, id, step); });
  EXPECT_TRUE(
      attempt([&](tables::Step& step) { return fail_transfer(rows().core, id, "stuck", step); }));
  store.run([&](tables::Step& step) { approve_leg(rows().bank, id, step); });
  EXPECT_EQ(store.stored.at<partner::Leg>(id).state, partner::LegState::reversing);
  at("2026-04-02");
  EXPECT_EQ(close("2026-03").value().total(), 0);
}

}  // namespace
}  // namespace treasury::billing
