#include <set>

#include "hsm/calculator.hpp"
#include "tests/admin-api/card_desk.hpp"

namespace admin_api {
namespace {

using CardIssuing = CardDesk;

TEST_F(CardIssuing, EachFormHasANumberThatOnlyRevealShows) {
  EXPECT_EQ(try_issue().refusal(), "409 program_id:CONFLICT");
  add_range();
  for (const auto& [form, status] :
       {std::pair{"virtual", "active"}, {"physical", "inactive"}, {"single_use", "active"}}) {
    const Answer card = try_issue(fmt::format(R"({{"form":"{}"}})", form));
    EXPECT_EQ(card["/form"], form);
    EXPECT_EQ(card["/status"], status);
    EXPECT_EQ(card["/expiry"], "9301");
    EXPECT_EQ(card["/holder"], "Ana");
    EXPECT_EQ(card["/customer_id"], customer);
    const Answer shown = post(path_of(card) + "/reveal");
    const std::string pan = shown["/pan"];
    EXPECT_THAT(pan, testing::MatchesRegex("411111[0-9]{10}"));
    EXPECT_TRUE(base::passes_luhn(pan));
    EXPECT_EQ(shown["/production"] != "null", card["/form"] == "physical");
    EXPECT_EQ(post("/v1/cards/find", serialize(JsonObject{{"pan", pan}}))["/id"], card["/id"]);
    EXPECT_EQ(card.body.find(pan), std::string::npos);
    EXPECT_FALSE(is_stored(pan));
  }
  EXPECT_TRUE(is_stored("411111******"));
  EXPECT_EQ(try_issue(R"({"expiry":"8912"})").refusal(), "422 expiry:INVALID_VALUE");
}

TEST_F(CardIssuing, AFullRangeSaysSoAndARetryStillGetsItsCard) {
  configure(R"({"bin_ranges":[{"prefix":"41111111111","length":13}]})");
  const auto keyed = [&] {
    return send(owner, "POST", "/v1/cards/issue",
                merged({{"wallet_id", wallet}}, R"({"form":"virtual"})"),
                {{"Idempotency-Key", "k"}});
  };
  const Answer first = keyed();
  post(path_of(first) + "/close");
  std::set<std::string> numbers{first["/masked_pan"]};
  for (int i = 1; i < 10; ++i) numbers.insert(try_issue()["/masked_pan"]);
  EXPECT_EQ(numbers.size(), 10U);
  EXPECT_EQ(try_issue().refusal(), "422 program_id:LIMIT_EXCEEDED");
  EXPECT_EQ(keyed().body, first.body);
}

TEST_F(CardIssuing, RevealGivesTheVectorsValues) {
  const std::string card = registered(R"({"expiry":"2703","psn":"1"})");
  const Answer shown = post(card + "/reveal");
  EXPECT_EQ(shown["/pan"], test_pan);
  EXPECT_EQ(shown["/cvv2"], "985");
  EXPECT_EQ(shown["/production/psn"], "01");
  const Answer audit = get("/v1/audit");
  EXPECT_EQ(send(make_token("cardholder_app"), "POST", card + "/reveal")["/production"], "null");
  EXPECT_EQ(audit["/data/0/action"], "POST /v1/cards/{id}/reveal");
  EXPECT_EQ(audit["/data/0/target_id"], shown["/id"]);

  node->issuer.add_key("cvk", hsm::KeyUsage::cvk, second_key);
  EXPECT_EQ(post(card + "/reveal")["/cvv2"], "985");
  const std::string second =
      registered(R"({"pan":"5555555555554444","expiry":"3008","cvk_version":2})");
  EXPECT_EQ(post(second + "/reveal")["/production/cvv"], "051");
  node->issuer.add_key("cvk", hsm::KeyUsage::cvk, "89ABCDEF0123456776543210FEDCBA98");
  const std::string third =
      registered(R"({"pan":"4012345678909","expiry":"3503","cvk_version":3})");
  EXPECT_EQ(post(third + "/reveal")["/production/icvv"], "215");

  configure(R"({"cvv2_month_first":true})");
  EXPECT_EQ(post(card + "/reveal")["/cvv2"],
            hsm::calculator::cvv(hsm::calculator::tdes(first_key), test_pan, "0327", "000"));
  send(owner, "PATCH", card + "/credentials", R"({"cvk_version":9})");
  EXPECT_EQ(post(card + "/reveal").status, 409);
  configure(R"({"cvk":null})");
  EXPECT_EQ(post(card + "/reveal")["/cvv2"], "null");
  post(card + "/report-lost");
  EXPECT_EQ(post(card + "/reveal").refusal(), "409 status:CONFLICT");
}

TEST_F(CardIssuing, ACardKeepsTheKeyVersionOfItsIssue) {
  add_range();
  node->issuer.add_key("cvk", hsm::KeyUsage::cvk, second_key);
  const std::string card = issued();
  node->issuer.add_key("cvk", hsm::KeyUsage::cvk, "89ABCDEF0123456776543210FEDCBA98");
  const Answer shown = post(card + "/reveal");
  EXPECT_EQ(shown["/cvv2"],
            hsm::calculator::cvv(hsm::calculator::tdes(second_key), shown["/pan"], "9301", "000"));
}

TEST_F(CardIssuing, AReplacementTakesOverAndTheOldHoldsStand) {
  const issuing::Card funded = node->issuer.add_card(test_pan, {1000, base::Currency::mzn});
  const std::string old = "/v1/cards/" + show(funded.id);
  post(old + "/renew", "{}");
  post(old + "/activate");
  issuing::Message hold{.amount = {300, base::Currency::mzn},
                        .operation = issuing::Operation::purchase};
  decide(test_pan, issuing::Kind::authorization, hold);
  add_range();

  const Answer fresh = post(old + "/replace", R"({"reason":"stolen"})");
  EXPECT_EQ(fresh["/replaces"], show(funded.id));
  EXPECT_EQ(fresh["/wallet_id"], show(funded.wallet));
  EXPECT_EQ(fresh["/status"], "inactive");
  EXPECT_EQ(get(old)["/replaced_by"], fresh["/id"]);
  EXPECT_EQ(get(old)["/status"], "stolen");
  EXPECT_EQ(post(old + "/replace", R"({"reason":"stolen"})").status, 409);
  EXPECT_EQ(node->issuer.account(funded).held, 300);

  issuing::Message completion = hold;
  completion.original = hold.name;
  decide(test_pan, issuing::Kind::financial_advice, completion);
  EXPECT_EQ(node->issuer.account(funded).held, 0);
  EXPECT_EQ(node->issuer.account(funded).posted, 700);

  EXPECT_EQ(post(path_of(fresh) + "/replace", R"({"reason":"damaged"})").status, 201);
  EXPECT_EQ(get(path_of(fresh))["/status"], "closed");
  EXPECT_EQ(post(issued(R"({"form":"single_use"})") + "/replace", R"({"reason":"lost"})").status,
            409);
}

TEST_F(CardIssuing, AReplacementGetsTheCardsOwnRules) {
  add_range();
  const Answer old = try_issue();
  const std::string rule = create("/v1/rules", {{"scope", JsonObject{{"card_id", old["/id"]}}},
                                                {"name", "Daily"},
                                                {"kind", "velocity"},
                                                {"window", "24h"},
                                                {"max_count", 2}});
  const Answer fresh = post(path_of(old) + "/replace", R"({"reason":"lost"})");
  const Answer rules = get("/v1/rules?card_id=" + fresh["/id"]);
  EXPECT_EQ(rules.each("max_count"), Texts{"2"});
  EXPECT_NE(rules["/data/0/id"], rule);
}

TEST_F(CardIssuing, ARenewalKeepsTheOldCardUntilItIsActivated) {
  const std::string card = registered(R"({"expiry":"9003","atc":41,"cvk_version":1})");
  node->issuer.add_key("cvk", hsm::KeyUsage::cvk, second_key);
  EXPECT_EQ(post(card + "/renew", R"({"expiry":"9003"})").refusal(), "422 expiry:INVALID_VALUE");
  const Answer renewed = post(card + "/renew", "{}");
  EXPECT_EQ(renewed["/expiry"], "9303");
  EXPECT_EQ(renewed["/previous_expiry"], "9003");
  EXPECT_EQ(renewed["/atc"], "null");
  EXPECT_EQ(row_of<issuing::CardActivity>(card).previous_counter.highest, 41);
  EXPECT_EQ(row_of<issuing::Credentials>(card).previous_cvk_version, 1U);
  EXPECT_EQ(row_of<issuing::Credentials>(card).cvk_version, 2U);
  EXPECT_EQ(post(card + "/renew", "{}").status, 409);
  EXPECT_EQ(post(card + "/activate")["/previous_expiry"], "null");
  EXPECT_EQ(post(card + "/renew", R"({"expiry":"9912"})")["/previous_expiry"], "9303");
}

TEST_F(CardIssuing, ALoadedCounterOnlyRisesUntilItIsReset) {
  const std::string card = registered();
  EXPECT_FALSE(row_of<issuing::Credentials>(card).id);
  const auto load = [&](std::string_view body) {
    return send(owner, "PATCH", card + "/credentials", body);
  };
  EXPECT_EQ(load(R"({"atc":0})")["/atc"], "0");
  EXPECT_EQ(load(R"({"atc":70})")["/atc"], "70");
  EXPECT_EQ(load(R"({"atc":60})")["/atc"], "70");
  EXPECT_EQ(post(card + "/reset-atc")["/atc"], "null");
  EXPECT_EQ(load(R"({"pvv":"1234","offset":"1234","psn":"100"})").refusal(),
            "422 offset:INVALID_VALUE psn:INVALID_VALUE");
}

}  // namespace
}  // namespace admin_api
