#include "tests/issuing/import_fixture.hpp"

namespace issuing::imports {
namespace {

using base::Currency;
using test::many_cards;
using test::must;
using test::numbered_pan;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CardImport : public test::ImportTest {
 protected:
  std::int64_t balance(const workflow::Made& ids) { return at<ledger::Account>(ids[1]).posted; }

  std::int64_t migrated() {
    std::int64_t total = 0;
    for (const auto& account : all<ledger::Account>()) {
      if (account.role == ledger::Role::migration) total -= account.posted;
    }
    return total;
  }

  bool has_pin(const workflow::Made& ids, const std::string& pin, const hsm::PinScheme& scheme) {
    const auto pan =
        base::Pan::parse(must(secrets_of(node->issuer.keys(), at<CardProfile>(ids[0]))).pan);
    const auto reference = at<Credentials>(ids[0]).pin;
    return must(node->issuer.device().call([=](hsm::Session& session) -> base::Result<bool> {
      return pan && session.verify_pin(hsm::ClearPin(pin), *pan, scheme, reference) ==
                        hsm::Verdict::passed;
    }));
  }

  /// Runs `act` once, when the phase begins, and goes on only if it returns true.
  void when(Phase phase, const std::function<bool(const Progress&)>& act) {
    watch = [phase, act, done = false](const Progress& progress) mutable {
      return progress.phase != phase || std::exchange(done, true) || act(progress);
    };
  }

  const std::string header = "pan,expiry,currency,balance,holder";
};

TEST_F(CardImport, MakesEachRowACardOnAWalletOfItsOwn) {
  const Report report =
      cards(header + ",psn,pvki,pvv\n#1,3512,MZN,100.50,Ana,1,1,42\n#2,06/30,840,-5,Rui,,,\n");
  ASSERT_EQ(report.verdict, Verdict::imported);
  ASSERT_EQ(report.ids.size(), 2U);
  EXPECT_EQ(balance(report.ids[0]), 10050);
  EXPECT_EQ(balance(report.ids[1]), -500);
  EXPECT_EQ(at<ledger::Account>(report.ids[1][1]).currency, Currency::usd);
  EXPECT_EQ(at<Card>(report.ids[1][0]).expiry, 3006);
  EXPECT_EQ(at<Card>(report.ids[1][0]).status, CardStatus::active);
  const CardSecrets secrets =
      must(secrets_of(node->issuer.keys(), at<CardProfile>(report.ids[0][0])));
  EXPECT_EQ(CardSecrets::fields(secrets), std::tuple(numbered_pan(1), "Ana"));
  const auto credentials = all<Credentials>();
  ASSERT_EQ(credentials.size(), 1U);
  EXPECT_EQ(credentials[0].id.number, report.ids[0][0]);
  EXPECT_EQ(credentials[0].psn, 1);
  EXPECT_FALSE(credentials[0].pin.empty());
}

// The keys, PINs, PVVs and offsets of these two are from the published vectors.
TEST_F(CardImport, BringsPinReferencesKeyVersionsAndCounters) {
  const Report report = cards(header +
                              ",pvv,pvki,offset,pvk_version,cvk_version,atc,form\n"
                              "5555555555554444,3512,MZN,0,A,8065,2,,2,4,17,Single "
                              "use\n4111111111111111,3512,MZN,0,B,,,51,,,,\n");
  ASSERT_EQ(report.verdict, Verdict::imported);
  EXPECT_EQ(at<Credentials>(report.ids[0][0]).cvk_version, 4U);
  EXPECT_EQ(at<CardActivity>(report.ids[0][0]).counter.highest, 17);
  EXPECT_EQ(at<Card>(report.ids[0][0]).form, CardForm::single_use);
  node->issuer.add_key("pvk", hsm::KeyUsage::pvk, "0123456789ABCDEFFEDCBA9876543210");
  node->issuer.add_key("pvk", hsm::KeyUsage::pvk, "FEDCBA98765432100123456789ABCDEF");
  EXPECT_TRUE(has_pin(report.ids[0], "7933", {.pvk = "pvk"}));
  EXPECT_FALSE(has_pin(report.ids[0], "7934", {.pvk = "pvk"}));
  EXPECT_TRUE(has_pin(report.ids[1], "6980", {.pvk = "pvk"}));

  EXPECT_THAT(places(cards(header + ",pvv,offset,atc,psn,form\n#3,3512,MZN,0,A,1,1,,,\n"
                                    "#4,3512,MZN,0,A,,,00FF,100,metal\n")),
              ElementsAre("2 offset", "3 psn", "3 atc", "3 form"));
}

TEST_F(CardImport, AnOffsetThatMayHaveLostZerosNeedsItsLength) {
  const std::string start = header +
                            ",offset,pin_length\n#1,3512,MZN,0,A,902665125642,\n"
                            "6205500000000000004,3512,MZN,0,B,78539331,";
  const Report unsure = cards(start + "\n");
  ASSERT_THAT(places(unsure), ElementsAre("3 offset"));
  EXPECT_THAT(unsure.faults[0].cause, HasSubstr("leading zeros"));
  options.dry_run = true;
  EXPECT_EQ(cards(start + "\n#3,3512,MZN,0,C,0051,\n").verdict, Verdict::checked);
  options.dry_run = false;
  node->issuer.add_key("pvk", hsm::KeyUsage::pvk, "89E88CF7931444F334BD7547FC3F380C");
  EXPECT_TRUE(has_pin(cards(start + "9\n").ids.at(1), "311089232",
                      {.pvk = "pvk", .ibm3624 = {.pan_start = 3}}));
}

TEST_F(CardImport, KeepsToTheBinRanges) {
  change([&](tables::Step& step) {
    issuing::Tables& tables = node->issuer.issuing;
    return create_program(tables, "gold",
                          {.tenant = find_program(tables, "default")->tenant,
                           .name = "Gold",
                           .bin_ranges = {{"400000", "400000"}}},
                          step);
  });
  EXPECT_THAT(places(cards(header + ",program\n#1,3512,MZN,0,A,gold\n#2,3512,MZN,0,B,\n"
                                    "4111111111111111,3512,MZN,0,C,gold\n")),
              ElementsAre("3 pan", "4 pan"));
}

TEST_F(CardImport, ListsEveryFaultAndChangesNothing) {
  const auto before = commits();
  const Report report = cards("Portfolio\n" + header + R"(,status,program,wallet
#1,3512,MZN,1.00,Good,,,
4.11111E+15,3512,MZN,1.00,A,,,
#2,1235,XYZ,1.00,A,,,
#3,3512,MZN,1.001,A,blocked,,
#4,3512,MZN,,#4,,gold,
#1,3512,MZN,2.00,Good,,,
#5,3512
#6,3512,MZN,1.00,A,,,#6
)");
  EXPECT_EQ(report.verdict, Verdict::refused);
  EXPECT_THAT(places(report),
              ElementsAre("4 pan", "5 expiry", "5 currency", "6 balance", "6 status", "7 balance",
                          "7 holder", "7 program", "8 pan", "9 currency", "10 wallet"));
  for (const auto& fault : report.faults) EXPECT_THAT(fault.cause, Not(HasSubstr("40000")));
  EXPECT_EQ(commits(), before);
}

TEST_F(CardImport, ListsAHundredFaultsAndCountsThemAll) {
  std::string file = header + "\n";
  for (int row = 0; row < 250; ++row) file += "1,3512,MZN,1,A\n";
  const Report report = cards(file);
  EXPECT_EQ(report.fault_count, 250U);
  EXPECT_EQ(report.faults.size(), 100U);
}

TEST_F(CardImport, IgnoresUnknownColumnsButNotMisspeltOnes) {
  const Report report = cards(header + ",Branch,#7\n#1,3512,MZN,1,A,x,y\n");
  ASSERT_EQ(report.ignored_columns.size(), 2U);
  EXPECT_EQ(report.ignored_columns[0].name, "Branch");
  EXPECT_EQ(report.ignored_columns[1].name, "");
  const Report misspelt = cards(header + ",staus\n#2,3512,MZN,1,A,frozen\n");
  ASSERT_THAT(places(misspelt), ElementsAre("1 6"));
  EXPECT_THAT(misspelt.faults[0].cause, HasSubstr("status"));
}

TEST_F(CardImport, RunAgainInAnyFormItChangesNothing) {
  const Report first = cards(header +
                             ",pvv\n#1,3512,MZN,1250.50,Jos\u00E9,0042\n#2,3001,MZN,0,B,\n#1,3512,"
                             "MZN,1250.5,Jos\u00E9,0042\n");
  EXPECT_EQ(first.repeated, 1U);
  EXPECT_EQ(first.ids.at(2), first.ids.at(0));
  change([&](tables::Step& step) {
    return set_card_status(node->issuer.issuing, {first.ids[0][0]}, CardStatus::lost, step);
  });
  restart();
  const auto before = commits();
  const Report again = cards(
      "Title\r\nHOLDER;PAN;Expiry;Currency;Balance;PVV;status\r\n\r\nB;#2;01/"
      "30;943;0,00;;Active\r\nJos\xE9;#1;2035-12;mzn;1.250,50;42;\r\n");
  EXPECT_THAT(again.ids, ElementsAre(first.ids[1], first.ids[0]));
  EXPECT_EQ(again.known, 2U);
  EXPECT_EQ(commits(), before);

  EXPECT_THAT(places(cards(header + "\n#3,3512,MZN,1,C\n#2,3001,MZN,1,B\n")), ElementsAre("3 pan"));
  const Report more = cards(header + "\n#3,3512,MZN,1,C\n#2,3001,MZN,0,B\n");
  EXPECT_EQ(more.added, 1U);
  EXPECT_EQ(more.ids.at(1), first.ids[1]);
  EXPECT_EQ(migrated(), 125050 + 100);
}

TEST_F(CardImport, ADryRunOnlyChecksAndAStatedMarkSettlesAnAmount) {
  const std::string file = "pan;expiry;currency;balance;holder\n#1;3512;MZN;1.250;A\n";
  EXPECT_THAT(places(cards(file)), ElementsAre("2 balance"));
  options.decimal_mark = base::DecimalMark::comma;
  options.dry_run = true;
  const auto before = commits();
  EXPECT_EQ(cards(file).verdict, Verdict::checked);
  EXPECT_EQ(commits(), before);
  options.dry_run = false;
  EXPECT_EQ(balance(cards(file).ids.at(0)), 125000);
}

TEST_F(CardImport, ASharedWalletGetsItsBalanceOnce) {
  const std::string top = header + ",customer,wallet\n";
  const Report report =
      cards(top + "#1,3512,MZN,,A,c1,w\n#2,3512,MZN,70,B,c2,w\n#3,3512,MZN,70,C,c1,w\n");
  ASSERT_EQ(report.ids.size(), 3U);
  EXPECT_EQ(report.ids[0][1], report.ids[2][1]);
  EXPECT_EQ(balance(report.ids[1]), 7000);
  const auto customers = all<wallets::Customer>();
  ASSERT_EQ(customers.size(), 2U);
  EXPECT_EQ(details_of({node->issuer.keys(), node->issuer.store->vault()}, customers[0]).name, "A");
  EXPECT_EQ(at<CardProfile>(report.ids[2][0]).customer, customers[0].id);

  restart();
  EXPECT_THAT(places(cards(top + "#2,3512,MZN,71,B,c2,w\n#4,3512,USD,,D,,w\n#5,3512,MZN,1,E,,x\n"
                                 "#6,3512,MZN,2,F,,x\n#7,3512,USD,1,G,,x\n#8,3512,MZN,,H,,y\n")),
              ElementsAre("2 balance", "3 currency", "5 balance", "6 currency", "7 balance"));
  const base::PublicIds ids(node->issuer.store->deployment());
  const Report more = cards(fmt::format("{}#4,3512,MZN,70,D,c2,w\n#5,3512,MZN,,E,{},{}\n", top,
                                        ids.format(customers[1].id),
                                        ids.format(wallets::WalletId{report.ids[0][1]})));
  ASSERT_EQ(more.ids.size(), 2U);
  EXPECT_EQ(more.ids[1][1], report.ids[0][1]);
  EXPECT_EQ(all<wallets::Customer>().size(), 2U);
  EXPECT_EQ(migrated(), 7000);
}

TEST_F(CardImport, AProcessorsIdNamesOneCard) {
  node->issuer.add_card(numbered_pan(9), {0, Currency::mzn}, "taken");
  EXPECT_THAT(
      places(cards(header +
                   ",processor_id\n#1,3512,MZN,1,A,p\n#2,3512,MZN,1,A,p\n"
                   "#3,3512,MZN,1,A,taken\n#4,3512,MZN,1,A,1.2E+17\n#9,3512,MZN,0,,taken\n")),
      ElementsAre("3 processor_id", "4 processor_id", "5 processor_id", "6 pan"));
}

TEST_F(CardImport, ATenantImportsOnlyIntoItself) {
  const base::TenantId acme = add_tenant("acme");
  const std::string top = header + ",tenant,program\n";
  const Report staff =
      cards(top + "#1,3512,MZN,1,A,,\n#2,3512,MZN,1,A,ACME,\n#3,3512,MZN,1,A,,acme-debit\n");
  EXPECT_NE(at<CardProfile>(staff.ids.at(0)[0]).tenant, acme);
  EXPECT_EQ(at<CardProfile>(staff.ids.at(1)[0]).tenant, acme);
  EXPECT_EQ(at<CardProfile>(staff.ids.at(2)[0]).tenant, acme);

  options.tenant = acme;
  const Report own = cards(top + "#4,3512,MZN,1,A,,\n");
  EXPECT_EQ(at<CardProfile>(own.ids.at(0)[0]).tenant, acme);
  // What is another's gets the same words as what does not exist, or does not match.
  const Report refused = cards(top +
                               "#5,3512,MZN,1,A,default,\n#5,3512,MZN,1,A,nobody,\n"
                               "#5,3512,MZN,1,A,,default\n#5,3512,MZN,1,A,,nothing\n"
                               "#1,3512,MZN,1,A,,\n#2,3512,MZN,9,A,,\n");
  ASSERT_EQ(refused.faults.size(), 6U);
  for (const std::size_t at : {0U, 2U, 4U}) {
    EXPECT_EQ(refused.faults[at].cause, refused.faults[at + 1].cause);
  }

  add_program(acme, "acme-gift");
  EXPECT_EQ(cards(top + "#4,3512,MZN,1,A,,\n").ids, own.ids);
  EXPECT_THAT(places(cards(top + "#5,3512,MZN,1,A,,\n")), ElementsAre("2 program"));
}

TEST_F(CardImport, RefusesBalancesThatTheLedgerCouldNotAddUp) {
  std::string file = header + "\n";
  for (int i = 0; i < 4001; ++i) file += numbered_pan(i) + ",3512,MZN,9999999999999.99,A\n";
  EXPECT_THAT(places(cards(file)), ElementsAre("4002 balance"));
}

TEST_F(CardImport, TheLargestRowsFitInTheirSlices) {
  std::string file = header + ",customer,wallet,processor_id\n";
  for (int i = 0; i < 450; ++i) {
    file +=
        fmt::format("{0},3512,MZN,1,{1:h<200},{1:c<64},{1:w<64},{1:p<64}\n", numbered_pan(i), i);
  }
  EXPECT_EQ(cards(file).added, 450U);
}

TEST_F(CardImport, ReportsARowThatTheApiOvertook) {
  when(Phase::staging, [&](const Progress&) {
    node->issuer.add_card(numbered_pan(1), {0, Currency::mzn});
    change([&](tables::Step& step) {
      const auto tenant = wallets::find_tenant(node->issuer.wallets, "default")->id;
      return open_wallet(node->issuer.wallets, {tenant, Currency::mzn, {}, "late"}, step);
    });
    return true;
  });
  const Report report =
      cards(header + ",wallet\n#1,3512,MZN,5,A,w\n#2,3512,MZN,,B,w\n#3,3512,MZN,9,C,late\n");
  EXPECT_EQ(report.verdict, Verdict::incomplete);
  EXPECT_THAT(places(report), ElementsAre("2 pan", "4 wallet"));
  EXPECT_EQ(report.added, 1U);
  EXPECT_EQ(report.ids.at(0), workflow::Made{});
  EXPECT_EQ(balance(report.ids.at(1)), 500);
  EXPECT_EQ(migrated(), 500);
  EXPECT_EQ(all<workflow::Job>().at(0).rows_refused, 2U);
}

TEST_F(CardImport, StoppedWhileStagingItImportsNothing) {
  watch = [&](const Progress& progress) {
    if (progress.phase != Phase::staging || progress.done == 0) return true;
    node->jobs->stop();
    return false;
  };
  EXPECT_THAT(attempt(Subject::cards, many_cards(4500)).error().message,
              HasSubstr("nothing was imported"));
  EXPECT_THAT(all<workflow::JobChunk>(), Not(IsEmpty()));
  restart();
  watch = [](const Progress&) { return true; };
  EXPECT_EQ(cards(header + "\n").rows, 0U);
  EXPECT_THAT(all<workflow::JobChunk>(), IsEmpty());
  EXPECT_THAT(all<Card>(), IsEmpty());
}

TEST_F(CardImport, StoppedWhileApplyingItResumesAndLeavesNoNumberOnDisk) {
  constexpr int count = 6000;
  when(Phase::applying, [&](const Progress& progress) {
    while (at<workflow::Job>(progress.job.number).rows_done == 0) std::this_thread::yield();
    node->jobs->stop();
    return true;
  });
  // On a fast machine the job may end before the stop, so either outcome is right.
  static_cast<void>(attempt(Subject::cards, many_cards(count)).has_value());
  restart();
  const Report again = cards(many_cards(count));
  EXPECT_EQ(again.known, count);
  EXPECT_EQ(balance(again.ids.back()), count);
  EXPECT_EQ(migrated(), count * (count + 1) / 2);

  node.reset();
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (!file.is_regular_file()) continue;
    const std::string bytes = must(base::read_file(file.path(), max_file_bytes));
    EXPECT_EQ(bytes.find("40000000000"), std::string::npos) << file.path();
    EXPECT_EQ(bytes.find("Holder "), std::string::npos) << file.path();
  }
}

}  // namespace
}  // namespace issuing::imports
