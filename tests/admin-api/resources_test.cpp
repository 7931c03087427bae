#include <boost/json/serialize.hpp>

#include "admin-api/json_text.hpp"
#include "admin-api/page.hpp"
#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Resources : public LiveApi {
 protected:
  std::string open_wallet() { return create("/v1/wallets", {{"currency", "MZN"}}); }
  Answer patch(std::string_view body) { return send(owner, "PATCH", "/v1/programs/default", body); }
};

TEST_F(Resources, ATenantWithItsProgramCustomerWalletAndCard) {
  create("/v1/tenants", {{"id", "acme"}, {"name", "Acme, Lda"}});
  create("/v1/programs", {{"id", "gold"}, {"tenant_id", "acme"}, {"name", "Gold"}});
  const std::string customer = create("/v1/customers", {{"tenant_id", "acme"},
                                                        {"name", "Conceição"},
                                                        {"reference", "c-1"},
                                                        {"email", "c@example.com"}});
  const std::string wallet =
      create("/v1/wallets", {{"customer_id", customer}, {"currency", "943"}, {"reference", "w-1"}});
  const std::string card = create("/v1/cards", {{"pan", "4111 1111 1111 1111"},
                                                {"expiry", "0903"},
                                                {"wallet_id", wallet},
                                                {"program_id", "gold"},
                                                {"holder", "CARD HOLDER"},
                                                {"processor_id", "p-1"}});
  const std::string elsewhere = create("/v1/customers", {{"name", "B"}, {"reference", "c-1"}});
  open_wallet();
  restart();

  EXPECT_EQ(get("/v1/tenants/acme")["/name"], "Acme, Lda");
  EXPECT_EQ(get("/v1/programs/gold")["/holds/days"], "7");
  EXPECT_EQ(get("/v1/customers/" + customer)["/name"], "Conceição");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/currency"], "MZN");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/tenant_id"], "acme");
  const Answer shown = get("/v1/cards/" + card);
  EXPECT_EQ(shown["/masked_pan"], "411111******1111");
  EXPECT_EQ(shown["/expiry"], "0903");
  EXPECT_EQ(shown["/holder"], "CARD HOLDER");
  EXPECT_EQ(shown["/customer_id"], customer);
  EXPECT_EQ(post("/v1/cards/find", R"({"pan":"4111111111111111"})").body, shown.body);
  EXPECT_EQ(post("/v1/cards/find", R"({"processor_id":"p-1"})").body, shown.body);

  for (const auto& [list, ids] :
       std::map<std::string, Texts>{{"tenants?", {"acme", "default"}},
                                    {"programs?tenant_id=acme&", {"gold"}},
                                    {"customers?reference=c-1&", {customer, elsewhere}},
                                    {"customers?reference=c-1&tenant_id=default&", {elsewhere}},
                                    {"customers?reference=c-2&", {}},
                                    {"wallets?tenant_id=acme&", {wallet}},
                                    {"wallets?reference=w-1&", {wallet}},
                                    {"wallets?customer_id=" + customer + "&", {wallet}},
                                    {"wallets?reference=w-1&customer_id=" + elsewhere + "&", {}},
                                    {"cards?wallet_id=" + wallet + "&", {card}},
                                    {"cards?customer_id=" + customer + "&status=active&", {card}},
                                    {"cards?status=frozen&", {}},
                                    {"cards?tenant_id=default&", {}}}) {
    EXPECT_EQ(walk("/v1/" + list + "limit=1"), ids) << list;
  }
}

TEST_F(Resources, WhatIsTakenIsAConflict) {
  EXPECT_EQ(post("/v1/tenants", R"({"id":"default","name":"A"})").refusal(), "409 id:CONFLICT");
  EXPECT_EQ(post("/v1/programs", R"({"id":"default","name":"A"})").refusal(), "409 id:CONFLICT");
  const JsonObject card{{"pan", test_pan}, {"expiry", "3012"}, {"wallet_id", open_wallet()}};
  create("/v1/cards", card);
  EXPECT_EQ(post("/v1/cards", serialize(card)).refusal(), "409 pan:CONFLICT");
}

TEST_F(Resources, ACardsStatusFollowsItsRules) {
  const std::string card = create("/v1/cards", {{"pan", test_pan},
                                                {"expiry", "3012"},
                                                {"wallet_id", open_wallet()},
                                                {"status", "inactive"}});
  struct Row {
    const char* action;
    int status;
    const char* after;
  };
  for (const Row& row :
       {Row{"unfreeze", 409, "inactive"}, Row{"freeze", 409, "inactive"},
        Row{"activate", 200, "active"}, Row{"freeze", 200, "frozen"}, Row{"freeze", 200, "frozen"},
        Row{"activate", 409, "frozen"}, Row{"unfreeze", 200, "active"},
        Row{"report-lost", 200, "lost"}, Row{"unfreeze", 409, "lost"},
        Row{"report-stolen", 200, "stolen"}, Row{"close", 200, "closed"},
        Row{"report-lost", 409, "closed"}, Row{"activate", 409, "closed"}}) {
    EXPECT_EQ(post(fmt::format("/v1/cards/{}/{}", card, row.action)).status, row.status)
        << row.action;
    EXPECT_EQ(get("/v1/cards/" + card)["/status"], row.after) << row.action;
  }
}

TEST_F(Resources, APatchChangesOnlyWhatItNames) {
  EXPECT_EQ(
      patch(R"({"holds":{"days":3,"fuel_holds":[{"amount":250000,"currency":"mzn"}]}})").status,
      200);
  EXPECT_EQ(patch(R"({"name":"Classic","holds":{"long_categories":[]}})").status, 200);
  const Answer program = get("/v1/programs/default");
  EXPECT_EQ(program["/name"], "Classic");
  EXPECT_EQ(program["/holds"],
            R"({"days":3,"ecommerce_days":10,"refund_days":5,"long_days":30,"long_categories":[],)"
            R"("fuel_holds":[{"amount":250000,"currency":"MZN"}]})");
}

TEST_F(Resources, EveryBadFieldIsListedAtOnce) {
  EXPECT_EQ(post("/v1/cards", R"({"pan":"4111111111111112","expiry":"3013","holder":"a\nb",
                                  "pvv":"12","psn":1,"status":"lost","cvv":"123"})")
                .refusal(),
            "422 cvv:UNKNOWN_FIELD expiry:INVALID_FORMAT holder:INVALID_FORMAT pan:INVALID_VALUE "
            "psn:INVALID_FORMAT pvv:INVALID_FORMAT status:INVALID_VALUE wallet_id:REQUIRED");
  EXPECT_EQ(patch(R"({"name":"","holds":{"days":91,"long_days":"7","weeks":1,
      "long_categories":[{"first":5,"last":4},7],
      "fuel_holds":[{"amount":10.0,"currency":"MZN"},{"amount":1e3,"currency":"MZN","x":1},
                    {"amount":18446744073709551615}]}})")
                .refusal(),
            "422 holds.days:INVALID_VALUE holds.fuel_holds[0].amount:INVALID_FORMAT "
            "holds.fuel_holds[1].amount:INVALID_FORMAT holds.fuel_holds[1].currency:INVALID_VALUE "
            "holds.fuel_holds[1].x:UNKNOWN_FIELD holds.fuel_holds[2].amount:INVALID_VALUE "
            "holds.fuel_holds[2].currency:REQUIRED holds.long_categories[0].last:INVALID_VALUE "
            "holds.long_categories[1]:INVALID_FORMAT holds.long_days:INVALID_FORMAT "
            "holds.weeks:UNKNOWN_FIELD name:INVALID_VALUE");
  EXPECT_EQ(post("/v1/customers", R"({"name":null,"phone":"call me","email":"x"})").refusal(),
            "422 email:INVALID_FORMAT name:REQUIRED phone:INVALID_FORMAT");
  EXPECT_EQ(post("/v1/cards/find").refusal(), "422 pan:REQUIRED");
  EXPECT_EQ(get("/v1/cards?limit=501&status=x&wallet_id=card_1&offset=2").refusal(),
            "400 limit:INVALID_VALUE offset:UNKNOWN_FIELD status:INVALID_VALUE "
            "wallet_id:INVALID_FORMAT");
  EXPECT_EQ(get("/v1/cards?limit=1&limit=2").refusal(), "400 limit:DUPLICATE_FIELD");
}

TEST_F(Resources, ABodyThatIsNotOnePlainObjectIsRefusedWithThePlace) {
  EXPECT_EQ(patch(R"({"holds":{"fuel_holds":[{},{"amount":1,"\u0061mount":2}]}})").refusal(),
            "400 holds.fuel_holds[1].amount:DUPLICATE_FIELD");
  for (const char* body : {"[]", "7", "{", "{}{}", "{'a':1}", "{\"name\":\"\xFF\"}", "a=1"}) {
    EXPECT_EQ(patch(body).refusal(), "400 body:INVALID_FORMAT") << body;
  }
  EXPECT_THAT(patch(R"({"name":"a",})").body, HasSubstr("at byte 13"));
  EXPECT_EQ(patch("\xEF\xBB\xBF{\"name\":\"Saved\"}\r\n")["/name"], "Saved");

  const auto nested = [&](std::size_t depth) {
    return patch("{\"name\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}");
  };
  EXPECT_EQ(nested(max_json_depth).refusal(), "422 name:INVALID_FORMAT");
  EXPECT_THAT(nested(max_json_depth + 1).refusal(),
              testing::MatchesRegex(R"(400 name(\[0\])+:LIMIT_EXCEEDED)"));
  EXPECT_EQ(nested(30'000).status, 400);
}

TEST_F(Resources, NoRefusalRepeatsWhatCouldBeACardNumber) {
  for (const Answer& answer :
       {get(fmt::format("/v1/cards/{}", test_pan)), get(fmt::format("/{}", test_pan)),
        get(fmt::format("/v1/tenants/{}", test_pan)), get(fmt::format("/v1/links/{}", test_pan)),
        get(fmt::format("/v1/cards?{0}=1&wallet_id={0}&cursor={0}&tenant_id={0}", test_pan)),
        get(fmt::format("/v1/cards?{0}&{0}", test_pan)), post("/v1/tenants", test_pan),
        post("/v1/tenants", fmt::format(R"({{"id":"{0}","name":"card {0}","{0}":1}})", test_pan)),
        post("/v1/tenants", fmt::format(R"({{"{0}":{{"pan_{0}":1,"pan_{0}":2}}}})", test_pan)),
        post("/v1/wallets", fmt::format(R"({{"currency":"MZN","reference":"{}"}})", test_pan))}) {
    EXPECT_GE(answer.status, 400) << answer.body;
    EXPECT_THAT(answer.body, Not(HasSubstr("1111")));
  }
}

TEST_F(Resources, AnUnknownPathOrMethod) {
  EXPECT_EQ(get("/v1/nothing").refusal(), "404 :NOT_FOUND");
  const Answer answer = send(owner, "DELETE", "/v1/programs/default");
  EXPECT_EQ(answer.refusal(), "405 :METHOD_NOT_ALLOWED");
  EXPECT_EQ(answer.header("Allow"), "GET, HEAD, PATCH");
}

TEST_F(Resources, PagingSkipsAndRepeatsNothingWhileRowsAreAdded) {
  Texts newest_first;
  for (int i = 0; i < 6; ++i) newest_first.insert(newest_first.begin(), open_wallet());
  Texts seen;
  Answer page = get("/v1/wallets?limit=2");
  for (int pages = 1; pages <= 3; ++pages) {
    std::ranges::copy(page.each("id"), std::back_inserter(seen));
    EXPECT_EQ(page["/has_more"], pages < 3 ? "true" : "false");
    open_wallet();
    if (pages == 2) restart();
    if (pages < 3) page = get("/v1/wallets?limit=2&cursor=" + page["/next"]);
  }
  EXPECT_EQ(seen, newest_first);
  EXPECT_EQ(page["/next"], "null");
}

TEST_F(Resources, ACursorServesOnlyItsOwnList) {
  open_wallet();
  open_wallet();
  const std::string cursor = get("/v1/wallets?limit=1&tenant_id=default")["/next"];
  const std::string same = "/v1/wallets?tenant_id=default&cursor=";
  EXPECT_THAT(get(same + cursor + "&limit=9").each("id"), SizeIs(1));
  std::string altered = cursor;
  altered.back() = altered.back() == 'a' ? 'b' : 'a';
  for (const std::string& target : {"/v1/wallets?cursor=" + cursor, same + altered, same + "x",
                                    "/v1/cards?tenant_id=default&cursor=" + cursor}) {
    EXPECT_EQ(get(target).refusal(), "400 cursor:INVALID_VALUE") << target;
  }
  EXPECT_EQ(send(make_token("viewer", "default"), "GET", same + cursor).status, 400);
}

TEST_F(Resources, AFilteredPageScansABoundedNumberOfRows) {
  create("/v1/tenants", {{"id", "small"}, {"name", "Small"}});
  const std::string wanted = create("/v1/wallets", {{"currency", "MZN"}, {"tenant_id", "small"}});
  for (std::size_t made = 0; made < Page::max_rows_scanned; made += 1000) {
    test::must(node->issuer.store->run([&](tables::Step& step) {
      const base::TenantId tenant = wallets::find_tenant(node->issuer.wallets, "default")->id;
      for (int i = 0; i < 1000; ++i) {
        test::must(wallets::open_wallet(node->issuer.wallets, {tenant, base::Currency::mzn}, step));
      }
    }));
  }
  const Answer first = get("/v1/wallets?tenant_id=small");
  EXPECT_THAT(first.each("id"), IsEmpty());
  EXPECT_EQ(first["/has_more"], "true");
  EXPECT_THAT(walk("/v1/wallets?tenant_id=small"), ElementsAre(wanted));
  EXPECT_THAT(get("/v1/wallets").each("id"), SizeIs(50));
}

}  // namespace
}  // namespace admin_api
