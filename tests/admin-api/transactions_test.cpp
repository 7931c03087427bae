#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

using base::Currency;
using issuing::Kind;
using issuing::Message;
using testing::ElementsAre;
using testing::SizeIs;

class Transactions : public LiveApi {
 protected:
  static Message at_the_shop(std::int64_t centavos) {
    return {.amount = {centavos, Currency::mzn},
            .merchant_category = 742,
            .operation = issuing::Operation::purchase,
            .entry_mode = issuing::EntryMode::chip,
            .terminal = "TERM0001",
            .merchant_id = "M1",
            .merchant_name = "CAF\xC9 \x1B[2J"};
  }

  void follow(const Message& original, Kind kind, std::int64_t centavos) {
    Message message = at_the_shop(centavos);
    message.original = original.name;
    decide(test_pan, kind, message);
  }

  /// Returns its number.
  std::string add_card_to_wallet(int serial) {
    std::string number = fmt::format("5555555555{:05}", serial);
    number += base::luhn_check_digit(number);
    create("/v1/cards", {{"pan", number}, {"expiry", "3512"}, {"wallet_id", wallet}});
    return number;
  }

  issuing::Card card = node->issuer.add_card(test_pan, {100'000, Currency::mzn});
  std::string wallet = show(card.wallet);
};

TEST_F(Transactions, OneTellsItsStoryFromHoldToPosting) {
  Message authorization = at_the_shop(30'000);
  const std::string id = decide(test_pan, Kind::authorization, authorization);
  EXPECT_EQ(get("/v1/transactions/" + id)["/status"], "pending");
  EXPECT_NE(get("/v1/transactions/" + id)["/expires_at"], "null");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/held"], "30000");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/available"], "70000");

  follow(authorization, Kind::financial_advice, 25'000);
  const Answer story = get("/v1/transactions/" + id);
  EXPECT_EQ(story["/status"], "posted");
  EXPECT_EQ(story["/posted"], "25000");
  EXPECT_EQ(story["/requested"], R"({"amount":30000,"currency":"MZN"})");
  EXPECT_EQ(story["/link"], "processor");
  EXPECT_EQ(story["/wallet_id"], wallet);
  EXPECT_EQ(story["/merchant/name"], "CAFÉ \uFFFD[2J");
  EXPECT_EQ(story["/merchant/category"], "0742");
  EXPECT_THAT(story.each("type", "/events"), ElementsAre("authorization", "completion"));
  EXPECT_THAT(story.each("pending", "/events"), ElementsAre("30000", "0"));
  EXPECT_THAT(story.each("amount", "/events/1/posting/lines"),
              testing::UnorderedElementsAre("-25000", "25000"));
  EXPECT_THAT(story.each("account_id", "/events/1/posting/lines"), testing::Contains(wallet));

  const std::string statement = "/v1/wallets/" + wallet + "/statement?limit=1";
  EXPECT_THAT(walk(statement, "amount"), ElementsAre("-25000", "100000"));
  EXPECT_THAT(walk(statement, "balance"), ElementsAre("75000", "100000"));
  EXPECT_THAT(walk(statement, "transaction_id"), ElementsAre(id, "null"));
}

TEST_F(Transactions, ADeclineSaysWhy) {
  const Answer poor = get("/v1/transactions/" + purchase(test_pan, 100'001));
  EXPECT_EQ(poor["/status"], "declined");
  EXPECT_EQ(poor["/reason"], "insufficient_funds");
  EXPECT_NE(poor["/explanation"], "");
  post("/v1/cards/" + show(card.id) + "/freeze");
  EXPECT_EQ(get("/v1/transactions/" + purchase(test_pan, 1))["/reason"], "card_frozen");

  const std::string stranger = "/v1/transactions/" + purchase("5555555555554444", 1);
  EXPECT_EQ(get(stranger)["/reason"], "unknown_card");
  EXPECT_EQ(get(stranger)["/masked_pan"], "****4444");
  EXPECT_EQ(send(make_token("owner", "default"), "GET", stranger).status, 404);
}

TEST_F(Transactions, ListsRunNewestFirstByCardWalletAndStatus) {
  const std::string shared = add_card_to_wallet(1);
  add_card_to_wallet(2);
  node->issuer.add_card("4012888888881881", {500, Currency::mzn});
  Message held = at_the_shop(100);
  const std::string a = decide(test_pan, Kind::authorization, held);
  const std::string b = purchase(shared, 200);
  const std::string c = purchase("4012888888881881", 300);
  const std::string d = purchase(test_pan, 999'999);
  follow(held, Kind::reversal, 100);
  const std::string e = purchase(shared, 400);

  const auto list = [&](const std::string& filter) {
    return walk("/v1/transactions?limit=1" + filter);
  };
  EXPECT_THAT(list(""), ElementsAre(e, d, c, b, a));
  EXPECT_THAT(list("&tenant_id=default&status=posted"), ElementsAre(e, c, b));
  EXPECT_THAT(list("&card_id=" + show(card.id)), ElementsAre(d, a));
  EXPECT_THAT(list("&wallet_id=" + wallet), ElementsAre(e, d, b, a));
  EXPECT_THAT(list("&status=reversed&wallet_id=" + wallet), ElementsAre(a));

  // Too many cards for one cursor to hold a place in each.
  for (int serial = 3; serial <= 64; ++serial) add_card_to_wallet(serial);
  EXPECT_THAT(list("&wallet_id=" + wallet), ElementsAre(e, d, b, a));
}

TEST_F(Transactions, ALongOneListsItsEventsInPages) {
  Message first = at_the_shop(1);
  const std::string target = "/v1/transactions/" + decide(test_pan, Kind::authorization, first);
  for (int i = 0; i < 100; ++i) follow(first, Kind::authorization, 1);
  const Answer whole = get(target);
  EXPECT_EQ(whole["/pending"], "101");
  EXPECT_THAT(whole.each("id", "/events"), SizeIs(100));
  EXPECT_EQ(whole["/has_more_events"], "true");
  Texts totals;
  for (int pending = 101; pending > 0; --pending) totals.push_back(std::to_string(pending));
  EXPECT_EQ(walk(target + "/events?limit=50", "pending"), totals);
}

TEST_F(Transactions, TheBooksShowTheOtherSideAndBalance) {
  purchase(test_pan, 12'345);
  EXPECT_THAT(walk("/v1/system-accounts?limit=1", "role"),
              ElementsAre("card_settlement", "migration"));
  const std::string settlement = "/v1/system-accounts/" + get("/v1/system-accounts")["/data/0/id"];
  EXPECT_EQ(get(settlement)["/posted"], "12345");
  EXPECT_THAT(get(settlement + "/statement").each("amount"), ElementsAre("12345"));
  EXPECT_EQ(get("/v1/system-accounts/" + show(account_of(card.wallet))).status, 404);

  const Answer report = get("/v1/trial-balance?tenant_id=default");
  EXPECT_EQ(report["/balanced"], "true");
  EXPECT_EQ(report["/totals"], R"([{"currency":"MZN","debit":100000,"credit":100000}])");
  EXPECT_THAT(report.each("credit", "/lines"), ElementsAre("87655", "0", "12345"));
}

}  // namespace
}  // namespace admin_api
