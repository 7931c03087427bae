#include "wallets/wallets.hpp"

#include <gtest/gtest.h>

#include "tests/store/stepped_store.hpp"

namespace wallets {
namespace {

struct AllTables {
  explicit AllTables(tables::Catalog& catalog) : ledger(catalog), wallets(catalog, ledger) {}
  ledger::Tables ledger;
  Tables wallets;
};

TEST(Labels, MayNotHideACardNumberOrAControlCharacter) {
  EXPECT_TRUE(check_label("name", "Conceição & Filhos, Lda. 258841234567", 200));
  EXPECT_FALSE(check_label("name", "card 4111 1111 1111 1111", 200));
  EXPECT_FALSE(check_label("name", "two\nlines", 200));
  EXPECT_FALSE(check_label("name", "abc", 2));
}

TEST(Wallets, StayWithinTheirTenant) {
  test::SteppedStore<AllTables> store;
  store.run([&](tables::Step& step) {
    Tables& rows = store.tables().wallets;
    const auto one = create_tenant(rows, "one", "", step).value();
    const auto two = create_tenant(rows, "two", "", step).value();
    EXPECT_EQ(create_tenant(rows, "one", "", step).error().code, base::ErrorCode::conflict);
    const CustomerId customer = create_customer(rows, {one, "c1"}, step).value();
    EXPECT_FALSE(create_customer(rows, {one, "c1"}, step));
    EXPECT_TRUE(create_customer(rows, {two, "c1"}, step));
    EXPECT_EQ(open_wallet(rows, {two, base::Currency::mzn, customer}, step).error().field,
              "customer_id");
    const WalletId wallet =
        open_wallet(rows, {one, base::Currency::mzn, customer, "w", -250}, step).value();
    EXPECT_EQ(rows.ledger.accounts.at(account_of(wallet)).posted, -250);
    const auto* migration =
        rows.ledger.system_accounts.find({one, ledger::Role::migration, base::Currency::mzn});
    EXPECT_EQ(rows.ledger.accounts.at(migration->account).posted, 250);
  });
}

}  // namespace
}  // namespace wallets
