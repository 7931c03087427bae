#include <gtest/gtest.h>

#include "clearing/batch.hpp"
#include "clearing/disputes/attaching.hpp"
#include "clearing/disputes/cases.hpp"
#include "clearing/disputes/hooks.hpp"
#include "issuing/decide.hpp"
#include "tests/base/seeded.hpp"
#include "tests/store/stepped_store.hpp"
#include "wallets/wallets.hpp"

// What tests/system/disputes_test.py cannot reach: other networks, cold tables, time and damage.
namespace clearing::disputes {
namespace {

using issuing::Operation;

class Disputing : public testing::Test {
 protected:
  struct AllTables {
    explicit AllTables(tables::Catalog& catalog)
        : books(catalog),
          money(catalog, books),
          cards(catalog, money),
          pools(catalog, money),
          own(catalog, cards, pools) {}
    ledger::Tables books;
    wallets::Tables money;
    issuing::Tables cards;
    treasury::PaymentTables pools;
    clearing::Tables own;
  };

  Disputing() {
    store.run([&](tables::Step& step) { EXPECT_TRUE(create_defaults(all().issuing, step)); });
    take_new_card();
  }
  void TearDown() override { EXPECT_EQ(faults(), std::vector<std::string>{}); }

  clearing::Tables& all() { return store.tables().own; }

  /// It has 1000.
  void take_new_card() {
    ++card.digest[0];
    store.run([&](tables::Step& step) {
      const issuing::Program& program = *find_program(all().issuing, "default");
      wallet = open_wallet(all().wallets, {program.tenant, base::Currency::mzn, {}, "", 1000}, step)
                   .value();
      EXPECT_TRUE(add_card(all().issuing, {{card}, program.id, wallet, {}, 3512}, step));
    });
  }

  /// With cold tables, and undone if it is refused.
  template <class Act>
  bool attempt(Act act) {
    store.restart();
    bool is_done = false;
    store.run([&](tables::Step& step) {
      is_done = act(step).has_value();
      if (!is_done) step.undo();
    });
    return is_done;
  }

  Record post(Facts facts, std::int64_t amount, Operation operation = Operation::purchase) {
    facts.network = network;
    facts.operation = operation;
    facts.is_credit = (facts.kind == Kind::chargeback || is_credit(operation)) != facts.is_reversal;
    facts.billing = facts.settlement = {amount, base::Currency::mzn};
    Item item{facts, {.card = card, .sale = {.amount = facts.billing, .merchant_id = "SHOP"}}};
    item.complete();
    Record record;
    EXPECT_TRUE(attempt([&](tables::Step& step) {
      Batch batch(all(), step);
      batch.load({&item, 1});
      record = batch.post({}, item).value();
      return batch.finish();
    }));
    return record;
  }

  /// None if it is refused.
  DisputeId open(const Record& record, std::int64_t amount = 0) {
    const auto found = survey(store.stored, record);
    DisputeId id;
    const bool is_open =
        found && attempt([&](tables::Step& step) {
          return open_case(all(), *found, {"13.1", amount, true}, step).map([&](DisputeId made) {
            id = made;
          });
        });
    return is_open ? id : DisputeId{};
  }

  bool close(DisputeId id, Status status) {
    return attempt([&](tables::Step& step) { return close_case(all(), id, {status}, step); });
  }

  bool write_off(const Record& record) {
    return attempt([&](tables::Step& step) {
      return resolve_exception(all(), record.id, {.is_written_off = true}, "", step);
    });
  }

  std::int64_t posted() const { return store.stored.at<ledger::Account>({wallet.number}).posted; }

  std::vector<std::string> faults() const {
    tables::Findings findings;
    clearing::verify(store.stored, findings);
    return findings.faults();
  }

  test::SteppedStore<AllTables> store;
  hsm::Fingerprint card{{1}};
  wallets::WalletId wallet;
  Network network = Network::visa;
};

TEST_F(Disputing, AProcessorsChargebackGoesByHandAndComesBackByItsReference) {
  network = Network::processor;
  const DisputeId id = open(post({.kind = Kind::presentment}, 100));
  EXPECT_FALSE(store.stored.at<Dispute>(id).waits_for_file());
  EXPECT_TRUE(attempt([&](tables::Step& step) { return mark_sent(all(), id, {}, "77", step); }));
  EXPECT_FALSE(post({.kind = Kind::chargeback, .chargeback_reference = "78"}, 100).dispute);
  EXPECT_EQ(post({.kind = Kind::chargeback, .chargeback_reference = "77"}, 100).booked_to,
            ledger::Role::disputes);
  EXPECT_TRUE(close(id, Status::won));
  EXPECT_EQ(posted(), 1000);
}

TEST_F(Disputing, ARecordIsEitherDisputedOrMoved) {
  const Record record = post({.kind = Kind::presentment, .arn = "1"}, 100);
  const DisputeId id = open(record);
  EXPECT_FALSE(store.stored.at<Dispute>(id).waits_for_file());
  EXPECT_FALSE(write_off(record));
  EXPECT_TRUE(close(id, Status::lost));
  EXPECT_TRUE(write_off(record));
  EXPECT_FALSE(open(record));
  EXPECT_FALSE(open(store.stored.at<Record>({record.id.number + 1})));
  EXPECT_EQ(posted(), 1000);
}

TEST_F(Disputing, LongAfterACaseOnlyARefundThatNamesItsPurchaseCounts) {
  close(open(post({.kind = Kind::presentment, .arn = "1"}, 100)), Status::written_off);
  store.now += std::chrono::days(119);
  post({.kind = Kind::presentment, .arn = "2"}, 10, Operation::refund);
  EXPECT_EQ(posted(), 1000);
  store.now += std::chrono::days(1);
  post({.kind = Kind::presentment, .arn = "3"}, 10, Operation::refund);
  post({.kind = Kind::presentment, .arn = "1"}, 20, Operation::refund);
  EXPECT_EQ(posted(), 1010);
}

TEST_F(Disputing, VerifyFindsACaseThatIsNotWhatWasPosted) {
  const auto sound = store.stored.at<Dispute>(open(post({.kind = Kind::presentment}, 100)));
  Dispute damaged = sound;
  damaged.moved.credited = damaged.ceiling = 90;
  store.stored.overwrite(damaged);
  EXPECT_EQ(faults(), (std::vector<std::string>{
                          "dispute 1 is not what its transfers say",
                          "tenant 1's disputes account is MZN -0.10 from what its cases say"}));
  store.stored.overwrite(sound);
}

TEST_F(Disputing, InNoOrderOfEventsDoesAHolderGetBackMoreThanThePurchase) {
  auto random = test::seeded(5);
  const auto below = [&](std::size_t limit) { return random() % limit; };
  for (int round = 0; round < 25; ++round) {
    take_new_card();
    const std::string arn = std::to_string(round);
    const Record sale = post({.kind = Kind::presentment, .arn = arn.c_str()}, 100);
    std::vector<DisputeId> cases{open(sale, 50)};
    Record last = sale;
    std::int64_t refunded = 0;
    for (int move = 0; move < 20; ++move) {
      const DisputeId id = cases[below(cases.size())];
      const auto amount = static_cast<std::int64_t>(25 + 25 * below(2));
      const std::size_t choice = below(6);
      if (choice == 0) {
        if (const DisputeId more = open(sale, amount)) cases.push_back(more);
      } else if (choice == 1) {
        close(id, static_cast<Status>(static_cast<std::size_t>(Status::won) + below(4)));
      } else if (choice == 2) {
        const bool is_reversal = refunded == 100 || (refunded > 0 && below(3) == 0);
        refunded += is_reversal ? -25 : 25;
        post({.kind = Kind::presentment, .is_reversal = is_reversal, .arn = "R"}, 25,
             Operation::refund);
      } else if (choice == 3) {
        const std::int64_t returned = given_back(store.stored, store.stored.at<Dispute>(id));
        attempt([&](tables::Step& step) {
          return attach_chargeback(all(), id, last, returned, "", step);
        });
        attempt([&](tables::Step& step) { return give_credit(all(), id, "", step); });
      } else {
        const std::int64_t before = posted();
        last = post({.kind = choice == 4 ? Kind::chargeback : Kind::second_presentment,
                     .is_reversal = below(4) == 0,
                     .arn = arn.c_str()},
                    amount);
        ASSERT_EQ(posted(), before);
      }
      ASSERT_LE(posted(), 1000) << "round " << round << ", move " << move;
      ASSERT_GE(posted(), 900 + refunded);
    }
  }
}

}  // namespace
}  // namespace clearing::disputes
