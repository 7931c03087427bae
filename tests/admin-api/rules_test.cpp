#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fstream>

#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

using testing::ElementsAre;

class RuleRoutes : public LiveApi {
 protected:
  /// For the program `default`.
  Answer add(std::string_view parts) {
    return post("/v1/rules",
                fmt::format(R"({{"scope":{{"program_id":"default"}},"name":"A rule",{}}})", parts));
  }

  Answer patch(const std::string& id, std::string_view body) {
    return send(owner, "PATCH", "/v1/rules/" + id, body);
  }

  Answer explained(const std::string& id) { return get("/v1/transactions/" + id + "/explanation"); }

  std::string card = show(node->issuer.add_card(test_pan, {10'000'000, base::Currency::mzn}).id);
};

TEST_F(RuleRoutes, TheSamplesArePostedAndLetOrdinaryPurchasesThrough) {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/config/samples/rules.json");
  const Json samples = boost::json::parse(std::string(std::istreambuf_iterator<char>(file), {}));
  for (const Json& sample : samples.as_array()) create("/v1/rules", sample.as_object());
  EXPECT_EQ(walk("/v1/rules?program_id=default&limit=7").size(), 20U);

  issuing::Message message{.amount = {10'000, base::Currency::mzn},
                           .merchant_category = 5411,
                           .operation = issuing::Operation::purchase,
                           .entry_mode = issuing::EntryMode::chip};
  for (int made = 0; made < 50; ++made) {
    message.merchant_country = made % 2 == 0 ? base::Country::mz : base::Country::none;
    decide(test_pan, issuing::Kind::authorization, message);
  }
  EXPECT_EQ(get("/v1/transactions?status=pending&limit=100").each("id").size(), 50U);
  message.merchant_category = 7801;
  message.merchant_country = base::Country::za;
  const Answer story = explained(decide(test_pan, issuing::Kind::authorization, message));
  EXPECT_EQ(story["/events/0/reason"], "not_permitted");
  EXPECT_EQ(story["/events/0/declined_by"], story["/events/0/rules/0/rule/id"]);
  EXPECT_EQ(story["/events/0/rules/12/seen/count_before"], "50");
  EXPECT_EQ(story["/events/0/rules/12/seen/amount_before/amount"], "500000");
  EXPECT_EQ(story["/events/0/rules/19/seen/other_country"], "MZ");
}

TEST_F(RuleRoutes, ARuleGoesFromShadowToActiveToDeleted) {
  const std::string id =
      add(R"("mode":"shadow","kind":"velocity","window":"24h","max_count":1)")["/id"];
  purchase(test_pan, 1);
  const std::string watched = purchase(test_pan, 2);
  EXPECT_EQ(patch(id, R"({"mode":"active","max_count":2})")["/window"], "1d");
  restart();
  const std::string declined = purchase(test_pan, 3);
  EXPECT_EQ(send(owner, "DELETE", "/v1/rules/" + id)["/deleted"], "true");
  EXPECT_EQ(explained(purchase(test_pan, 4))["/events/0/stage"], "no_rules");

  EXPECT_EQ(explained(watched)["/events/0/rules/0/outcome"], "would_decline");
  EXPECT_EQ(explained(declined)["/events/0/rules/0/outcome"], "declined");
  const std::string path = "/v1/rules/" + id;
  EXPECT_THAT(walk(path + "/hits?limit=1", "transaction_id"), ElementsAre(declined, watched));
  EXPECT_THAT(walk(path + "/hits", "reason"), ElementsAre("over_count_limit", "approved"));
  EXPECT_THAT(walk(path + "/history?limit=2", "max_count"), ElementsAre("2", "2", "1"));
  EXPECT_THAT(walk("/v1/rules"), testing::IsEmpty());
  EXPECT_EQ(patch(id, "{}").refusal(), "409 id:CONFLICT");
  EXPECT_EQ(explained(purchase("5555555555554444", 1))["/events/0/stage"], "declined_earlier");
}

TEST_F(RuleRoutes, AFilterIsShownInItsPlainestForm) {
  const Answer made = add(R"("kind":"block","when":{"online":false,
      "entry_modes":{"not_in":["chip","unknown"]},"categories":{"in":["742"," 3000 - 3999","3500"]},
      "countries":{"in":["zaf","508","Unknown"]},"currencies":{"in":["usd"]},
      "merchants":{"not_in":["M1 "]}})");
  EXPECT_EQ(boost::json::parse(made["/when"]), boost::json::parse(R"({"online":false,
      "entry_modes":{"not_in":["unknown","chip"]},"categories":{"in":["0742","3000-3999"]},
      "countries":{"in":["unknown","MZ","ZA"]},"currencies":{"in":["USD"]},
      "merchants":{"not_in":["M1"]}})"));
}

TEST_F(RuleRoutes, ABadRuleNamesItsField) {
  for (const auto& [parts, fault] : std::vector<std::pair<std::string, std::string>>{
           {R"("kind":"block")", "when:REQUIRED"},
           {R"("kind":"block","when":{"countries":{}})", "when.countries:INVALID_VALUE"},
           {R"("kind":"block","when":{"countries":{"in":[]}})", "when.countries.in:INVALID_VALUE"},
           {R"("kind":"block","when":{"countries":{"in":["MZ","XX"]}})",
            "when.countries.in[1]:INVALID_VALUE"},
           {R"("kind":"block","when":{"categories":{"not_in":["9-1"]}})",
            "when.categories.not_in[0]:INVALID_VALUE"},
           {R"("kind":"block","when":{"mcc":1})", "when.mcc:UNKNOWN_FIELD"},
           {R"("kind":"amount_limit","max_amount":{"amount":5})", "max_amount.currency:REQUIRED"},
           {R"("kind":"velocity","max_count":1,"window":"daily")", "window:INVALID_VALUE"},
           {R"("kind":"two_countries","window":"1h","max_count":1)", "max_count:INVALID_VALUE"}}) {
    EXPECT_EQ(add(parts).refusal(), "422 " + fault) << parts;
  }
  EXPECT_EQ(post("/v1/rules", R"({"scope":{}})").refusal(),
            "422 kind:REQUIRED name:REQUIRED scope:INVALID_VALUE");
}

TEST_F(RuleRoutes, EachScopeIsItsTenantsAlone) {
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string stranger = make_token("owner", "other");
  for (const auto& [level, id] : std::vector<std::pair<std::string, std::string>>{
           {"tenant", "default"},
           {"program", "default"},
           {"customer", create("/v1/customers", {{"name", "A"}})},
           {"card", card}}) {
    JsonObject rule{{"name", level}, {"kind", "two_countries"}, {"window", "1h"}};
    rule["scope"].emplace_object()[level + "_id"] = id;
    EXPECT_EQ(send(stranger, "POST", "/v1/rules", serialize(rule)).refusal(),
              fmt::format("404 scope.{}_id:NOT_FOUND", level));
    const std::string made = create("/v1/rules", rule);
    const std::string list = fmt::format("/v1/rules?{}_id={}", level, id);
    EXPECT_THAT(walk(list), ElementsAre(made));
    EXPECT_THAT(walk("/v1/rules?scope=" + level), ElementsAre(made));
    EXPECT_EQ(send(stranger, "GET", list).status, 404);
    for (const JsonObject& test : {JsonObject{{"from", "2020-01-01"}, {"rule", rule}},
                                   JsonObject{{"from", "2020-01-01"}, {"rule_id", made}}}) {
      EXPECT_EQ(send(stranger, "POST", "/v1/rules/backtest", serialize(test)).status, 404);
      EXPECT_EQ(post("/v1/rules/backtest", serialize(test)).status, 200);
    }
  }
  EXPECT_THAT(send(stranger, "GET", "/v1/rules").each("id"), testing::IsEmpty());
}

TEST_F(RuleRoutes, ABacktestListsWhatADraftWouldHaveDeclined) {
  purchase(test_pan, 600);
  const std::string large = purchase(test_pan, 500);
  purchase(test_pan, 400);
  purchase(test_pan, 1);
  const Answer result = post("/v1/rules/backtest", R"({"from":"2020-01-01","limit":1,"rule":{
      "scope":{"tenant_id":"default"},"kind":"velocity","window":"7d",
      "max_amount":{"amount":1000,"currency":"MZN"}}})");
  EXPECT_EQ(result["/approved/count"], "4");
  EXPECT_EQ(result["/would_decline"], R"({"count":2,"amounts":[{"amount":501,"currency":"MZN"}]})");
  EXPECT_THAT(result.each("transaction_id", "/declines"), ElementsAre(large));
  EXPECT_EQ(result["/declines/0/would_be"], "over_amount_limit");
  EXPECT_EQ(post("/v1/rules/backtest", R"({"from":"2020-01-02","to":"2020-01-01"})").refusal(),
            "422 rule:REQUIRED to:INVALID_VALUE");
  EXPECT_EQ(post("/v1/rules/backtest", R"({"from":"2020-01-01","rule":{
      "scope":{"tenant_id":"default"},"kind":"velocity","max_count":1}})")
                .refusal(),
            "422 rule.window:REQUIRED");
}

}  // namespace
}  // namespace admin_api
