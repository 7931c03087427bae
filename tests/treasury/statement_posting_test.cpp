#include <gmock/gmock.h>

#include "tests/base/temp_folder.hpp"
#include "treasury/statements/import.hpp"
#include "treasury/statements/matching.hpp"
#include "treasury/statements/report.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/wallets.hpp"

namespace treasury::statements {
namespace posting_test {
namespace {

using ledger::Role;
using tables::Step;
using testing::HasSubstr;

constexpr base::Currency mzn = base::Currency::mzn;
constexpr const char* iban = "MZ59000100000011834194157";

/// In whole meticais, on a day of March.
struct Booked {
  int day;
  int amount;
  std::string text;
  std::string code = "NTRF";
};

std::string mt940(int opening, const std::vector<Booked>& entries) {
  std::string file = fmt::format(":20:A\n:25:{}\n:60F:C260301MZN{},\n", iban, opening);
  for (const auto& [day, amount, text, code] : entries) {
    file += fmt::format(":61:2603{:02}{}{},{}NONREF\n:86:{}\n", day, amount < 0 ? 'D' : 'C',
                        std::abs(amount), code, text);
    opening += amount;
  }
  return file + fmt::format(":62F:C2603{:02}MZN{},\n", entries.back().day, opening);
}

std::string csv(int balance, const std::vector<Booked>& entries) {
  std::string file = fmt::format("IBAN,{}\ndate,amount,text,balance\n", iban);
  for (const Booked& it : entries) {
    file +=
        fmt::format("2026-03-{:02},{},{},{}\n", it.day, it.amount, it.text, balance += it.amount);
  }
  return file;
}

class BankStatements : public testing::Test {
 protected:
  struct Books {
    tables::Catalog catalog;
    workflow::JobTables jobs{catalog};
    hsm::Tables keys{catalog};
    ledger::Tables ledger{catalog};
    wallets::Tables wallets{catalog, ledger};
    PaymentTables payments{catalog, wallets};
    Tables statements{catalog, payments};
  };

  BankStatements() {
    EXPECT_TRUE(store::Store::create(folder.path()));
    const auto master = hsm::MasterKey::create(folder.path() / "master.key").value();
    open();
    run([&](Step& step) {
      EXPECT_TRUE(hsm::Keyring::generate(books->keys, master, step));
      tenant = wallets::create_tenant(books->wallets, "one", "", step).value();
      EXPECT_TRUE(put_pool(books->payments, {{tenant, mzn}, {"Pool", iban, ""}}, step));
      ana = wallets::open_wallet(books->wallets, {tenant, mzn}, step).value();
      rui = wallets::open_wallet(books->wallets, {tenant, mzn}, step).value();
      source = wallets::open_wallet(
                   books->wallets,
                   {.tenant = tenant, .currency = mzn, .role = Role::source, .name = "Bank"}, step)
                   .value();
      const wallets::Channel channel{.tenant = tenant,
                                     .name = "Bank",
                                     .flow = wallets::Flow::bank_deposit,
                                     .currency = mzn,
                                     .enabled = true,
                                     .source = source};
      EXPECT_TRUE(put_channel(books->wallets, channel, step));
    });
    allocate(10'000);
    EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
      keys = std::make_unique<hsm::Keyring>(hsm::Keyring::open(stored, master).value());
    }));
  }

  void TearDown() override {
    EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
      tables::Findings findings;
      verify(stored, findings);
      EXPECT_THAT(findings.faults(), testing::IsEmpty());
    }));
    EXPECT_EQ(report().unexplained(), 0);
  }

  void open() {
    jobs.reset();
    store.reset();
    books = std::make_unique<Books>();
    store::Settings settings;
    settings.folder = folder.path();
    settings.reserve_bytes = 0;
    store = store::Store::open(settings, books->catalog).value();
    const auto as_is = [](std::string_view, std::string_view bytes) { return std::string(bytes); };
    jobs = workflow::JobRunner::start(*store, books->jobs, {as_is, as_is},
                                      {statement_job(books->statements)})
               .value();
  }

  void run(store::Decide decide) { EXPECT_TRUE(store->run(std::move(decide))); }

  void allocate(std::int64_t meticais) {
    run([&](Step& step) {
      const auto root = ledger::system_account(books->ledger, {tenant, Role::root, mzn}, step);
      EXPECT_TRUE(make_transfer(
          books->wallets, {wallets::Flow::allocation, root, account_of(source), meticais * 100},
          step));
    });
  }

  /// "new/known" for each statement, or the refusal.
  std::string post(const std::string& file, bool accept_gap = false) {
    const auto imported =
        import_file(*store, *keys, *jobs, {.bytes = file, .placement = {.accept_gap = accept_gap}},
                    [](std::uint64_t, std::uint64_t) { return true; });
    if (!imported) return imported.error().text();
    std::string counts;
    for (const auto& it : imported->statements)
      counts += fmt::format("{}/{}", it.lines_posted, it.known);
    return counts;
  }

  std::int64_t balance(wallets::WalletId wallet) {
    std::int64_t posted = 0;
    run([&](Step&) { posted = books->ledger.accounts.at(account_of(wallet)).posted; });
    return posted / 100;
  }

  Result result(std::uint64_t line) {
    Result found;
    run([&](Step& step) { found = step.at(books->statements.lines, LineId{line}).result; });
    return found;
  }

  Reconciliation report(base::Instant at = base::Instant::max()) {
    Reconciliation found;
    EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
      found = reconcile(stored, tenant, at).value().at(0);
    }));
    return found;
  }

  static std::string id(wallets::WalletId wallet) {
    return wallets::format_friendly_id('W', wallet.number);
  }

  base::TempFolder folder;
  std::unique_ptr<Books> books;
  std::unique_ptr<store::Store> store;
  std::unique_ptr<workflow::JobRunner> jobs;
  std::unique_ptr<hsm::Keyring> keys;
  base::TenantId tenant;
  wallets::WalletId ana, rui, source;
};

TEST_F(BankStatements, EqualDepositsBothCountAndNoRepeatDoes) {
  const Booked deposit{2, 100, id(ana)};
  EXPECT_EQ(post(mt940(0, {deposit, deposit})), "2/0");
  EXPECT_EQ(post(mt940(0, {deposit, deposit})), "0/2");
  EXPECT_EQ(post(mt940(200, {deposit})), "1/0");
  EXPECT_EQ(post(csv(0, {{2, 100, id(rui)}, deposit, deposit, deposit, {3, 7, id(rui)}})), "2/3");
  EXPECT_EQ(post(csv(100, {deposit})), "0/1");
  EXPECT_EQ(balance(ana), 300);
  EXPECT_EQ(balance(rui), 107);
}

TEST_F(BankStatements, OneThatEndsWhereItBeganIsNotPostedTwice) {
  const std::string file = mt940(0, {{2, 100, id(ana)}, {2, -100, "", "NCHG"}});
  EXPECT_EQ(post(file + file), "2/00/2");
  EXPECT_EQ(post(mt940(0, {{3, 100, id(ana)}})), "1/0");
  EXPECT_EQ(balance(ana), 200);
  EXPECT_EQ(report().differences.at(Role::bank_charges), -10'000);
}

TEST_F(BankStatements, ABatchIsKnownByItsPartsInAnotherFormat) {
  EXPECT_EQ(post(mt940(0, {{2, 30, id(ana)}, {2, 70, id(rui)}})), "2/0");
  EXPECT_EQ(post(csv(0, {{2, 100, "batch"}, {3, 5, id(ana)}})), "1/1");
}

TEST_F(BankStatements, WhatDoesNotAddUpOrFollowPostsNothing) {
  const std::string good = mt940(0, {{2, 100, id(ana)}});
  EXPECT_THAT(
      post(good + fmt::format(":20:A\n:25:{}\n:60F:C260302MZN100,\n:62F:C260303MZN1,", iban)),
      HasSubstr("statement 2"));
  EXPECT_EQ(balance(ana), 0);
  EXPECT_EQ(post(good), "1/0");
  EXPECT_THAT(post(mt940(0, {{2, 99, id(ana)}}), true), HasSubstr("not those that were imported"));
  const std::string later = mt940(150, {{9, 1, id(ana)}});
  EXPECT_THAT(post(later), HasSubstr("statements between them"));
  EXPECT_EQ(post(later, true), "2/0");
  EXPECT_EQ(result(2).cause, Cause::gap);
  EXPECT_EQ(post(later, true), "0/1");
}

TEST_F(BankStatements, TheFirstOpeningBalanceFundsImportedWallets) {
  run([&](Step& step) {
    EXPECT_TRUE(wallets::open_wallet(
        books->wallets, {.tenant = tenant, .currency = mzn, .opening_balance = 4'000}, step));
  });
  EXPECT_EQ(post(mt940(50, {{5, 1, id(ana)}})), "3/0");
  EXPECT_THAT(report().differences, testing::ElementsAre(std::pair{Role::bank_suspense, 1'000}));
  EXPECT_EQ(post(mt940(20, {{4, 30, id(ana)}, {5, 1, id(ana)}, {6, 2, id(ana)}})), "1/2");
  EXPECT_EQ(balance(ana), 3);
}

TEST_F(BankStatements, ARecallTakesBackADepositWhereverItIs) {
  EXPECT_EQ(post(mt940(0, {{2, 100, id(ana)},
                           {2, 20'000, id(rui)},
                           {3, -100, id(ana)},
                           {3, -20'000, id(rui)},
                           {4, 100, "?"},
                           {4, -100, id(ana)}})),
            "6/0");
  EXPECT_EQ(balance(ana), 0);
  EXPECT_EQ(result(1).match, Match::recalled);
  EXPECT_EQ(result(2).match, Match::recalled);
  EXPECT_EQ(result(6).cause, Cause::no_deposit);
}

TEST_F(BankStatements, SuspenseIsRetriedAssignedOrReturned) {
  EXPECT_EQ(post(mt940(0, {{2, 20'000, id(ana)}, {2, 5, "rent"}, {2, 7, id(source)}})), "3/0");
  EXPECT_EQ(result(1).cause, Cause::empty_source);
  EXPECT_EQ(result(3).cause, Cause::unknown_reference);
  const auto again = [&] {
    return store->attempt([&](Step& step) { return retry(books->statements, {1}, step); });
  };
  EXPECT_FALSE(again());
  allocate(10'005);
  EXPECT_TRUE(again());
  EXPECT_FALSE(again());
  EXPECT_TRUE(
      store->attempt([&](Step& step) { return assign(books->statements, {2}, {rui}, step); }));
  EXPECT_TRUE(store->attempt([&](Step& step) {
    return send_back(books->statements, {3}, keys->seal("", "payer"), step);
  }));
  EXPECT_EQ(balance(ana) + balance(rui), 20'005);
  const std::string reference = reference_of(result(3).payment);
  EXPECT_EQ(post(mt940(20'012, {{3, -8, reference}, {3, -7, reference}, {4, 7, reference}})),
            "3/0");
  EXPECT_EQ(result(4).cause, Cause::wrong_amount);
  EXPECT_EQ(result(5).match, Match::payment);
  EXPECT_EQ(result(6).cause, Cause::return_failed);
  EXPECT_EQ(report().differences.at(Role::bank_suspense), 700 - 800);
}

TEST_F(BankStatements, AFloatTakesOnlyTheOfframpsCreditAndItIsItsTenants) {
  constexpr std::string_view float_iban = "MZ59000299999990000000227";
  std::vector<std::string> references;
  run([&](Step& step) {
    const PoolAccount pool{.id = {tenant, mzn},
                           .account = {"Pool", iban, ""},
                           .float_target = 1,
                           .float_account = {"Float", std::string(float_iban), ""}};
    EXPECT_TRUE(put_pool(books->payments, pool, step));
    references.clear();
    for (const Role role : {Role::offramp, Role::cleared_funds, Role::offramp}) {
      const auto owed = ledger::system_account(books->ledger, {tenant, role, mzn}, step);
      references.push_back(
          reference_of(expect_credit(books->payments, {tenant, 700, owed, "A"}, step).value()));
    }
  });
  std::string file = csv(0, {{2, 8, references[0]},
                             {2, 7, references[0]},
                             {3, 7, references[0]},
                             {3, 7, references[1]},
                             {4, 7, "no reference"}});
  file.replace(file.find(iban), float_iban.size(), float_iban);
  EXPECT_EQ(post(file), "5/0");
  EXPECT_EQ(result(1).cause, Cause::wrong_amount);
  EXPECT_EQ(result(2).match, Match::expected_credit);
  EXPECT_EQ(result(3).cause, Cause::wrong_status);
  EXPECT_EQ(result(4).match, Match::suspense);
  run([&](Step& step) {
    const CreditId last = find_credit(books->payments, references[2], step)->id;
    EXPECT_TRUE(assign(books->statements, {5}, {.credit = last}, step));
  });
  EXPECT_EQ(report().differences.at(Role::card_float), -1400);
  EXPECT_TRUE(store->read([&](const tables::Reader& stored) {
    const auto pools = reconcile(stored, {}, base::Instant::max()).value();
    const FloatReport floats = reconcile_floats(stored, pools, base::Instant::max()).at(0);
    EXPECT_EQ(floats.bank_balance, 3600);
    EXPECT_EQ(floats.books, 3600);
  }));
}

TEST_F(BankStatements, TheReportCanBeOfAPastTime) {
  EXPECT_EQ(post(mt940(0, {{2, 100, id(ana)}, {2, 3, "", "NINT"}})), "2/0");
  base::Instant then;
  run([&](Step& step) { then = step.now(); });
  EXPECT_EQ(post(mt940(103, {{3, 50, id(ana)}})), "1/0");
  EXPECT_EQ(report(then).bank_balance, 10'300);
  EXPECT_EQ(report(then).wallets(), 10'000);
  EXPECT_EQ(report(then).unexplained(), 0);
  EXPECT_EQ(report().wallets(), 15'000);
}

TEST_F(BankStatements, ALongOneIsPostedOnceAcrossARestart) {
  const std::string file = mt940(0, std::vector<Booked>(3'000, {2, 1, id(ana)}));
  const auto left = import_file(*store, *keys, *jobs, {file},
                                [](std::uint64_t, std::uint64_t rows) { return rows == 0; });
  open();
  EXPECT_EQ(post(file), "0/3000") << (left ? "" : left.error().text());
  EXPECT_EQ(balance(ana), 3'000);
}

}  // namespace
}  // namespace posting_test
}  // namespace treasury::statements
