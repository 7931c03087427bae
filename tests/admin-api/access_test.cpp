#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <ranges>
#include <set>

#include "admin-api/tokens.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/tables.hpp"
#include "clearing/batch.hpp"
#include "clearing/settlement/tally.hpp"
#include "clearing/tables.hpp"
#include "tests/admin-api/every_route.hpp"
#include "treasury/statements/matching.hpp"
#include "workflow/job.hpp"

namespace admin_api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The Ed25519 key of RFC 8410, section 10.1.
constexpr const char* reader_key =
    "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAGb9ECWmEzf6FQbrBZ9w7lshQhqowtrbLDFw4rXAxZuE=\n"
    "-----END PUBLIC KEY-----\n";

class Access : public EveryRoute {
 protected:
  ~Access() override {
    api.reset();
    node->issuer.store->stop();
  }

  /// Reopens the store with a table of jobs.
  std::string add_job() {
    api.reset();
    node->issuer.store->stop();
    node = std::make_unique<Node>(folder.path());
    jobs_ = std::make_unique<tables::Table<workflow::Job>>(node->issuer.catalog);
    node->issuer.settings.reserve_bytes = reserve_bytes;
    node->issuer.open();
    start_api();
    workflow::Job job{.id = {1}, .kind = "cards_import", .status = workflow::JobStatus::done};
    test::must(node->issuer.store->run([&](tables::Step& step) {
      job.tenant = wallets::find_tenant(node->issuer.wallets, "default")->id;
      job.created = step.now();
      step.put(*jobs_, job);
    }));
    return show(job.id);
  }

  /// No route for a tenant is sure to need a second operator, so one is added.
  std::string add_approval() {
    router
        .command(
            "POST", "/test/guarded", Permission::read,
            [](Call& /*call*/) -> Command { return [](Change& /*change*/) { return ok({}); }; })
        .needs_second_operator = true;
    start_api();
    own = make_token("owner", "default");
    return send(own, "POST", "/test/guarded")["/id"];
  }

  /// A payout, its payment and a top-up, for that wallet of the tenant `default`.
  std::map<std::string, std::string> money_in_and_out(const std::string& wallet) {
    const auto channel = [&](const char* flow, const std::string& role) {
      const std::string system =
          create("/v1/system-wallets", {{"name", "A"}, {"role", role}, {"currency", "MZN"}});
      return create("/v1/channels", {{"name", "A"},
                                     {"flow", flow},
                                     {"currency", "MZN"},
                                     {"enabled", true},
                                     {role + "_wallet_id", system}});
    };
    const auto keyed = [&](const char* target, const std::string& through, JsonObject body) {
      body["channel_id"] = through;
      body["wallet_id"] = wallet;
      body["amount"] = 1;
      return send(owner, "POST", target, serialize(body), {{"Idempotency-Key", target}});
    };
    const JsonObject account{{"holder", "A"}, {"iban", "000199999990000000168"}};
    send(owner, "PUT", "/v1/tenants/default/pools",
         serialize(JsonObject{{"currency", "MZN"}, {"account", account}}));
    const Answer payout =
        keyed("/v1/payouts", channel("bank_payout", "destination"), {{"creditor", account}});
    const Answer top_up =
        keyed("/v1/top-ups", channel("qr_funding", "source"), {{"reference", "r"}});
    return {{"withdrawals", payout["/id"]},
            {"bank-payments", payout["/payment_id"]},
            {"top-ups", top_up["/id"]}};
  }

  std::string add_clearing_record() {
    clearing::Record record{
        .facts = {.network = clearing::Network::visa, .kind = clearing::Kind::other}};
    test::must(node->issuer.store->run([&](tables::Step& step) {
      record.id = step.next_id(node->clearing->records);
      record.at = step.now();
      record.cleared.tenant = wallets::find_tenant(node->issuer.wallets, "default")->id;
      step.put(node->clearing->records, record);
    }));
    return show(record.id);
  }

  std::string add_chain_order() {
    chain::Order order{.kind = chain::OrderKind::open};
    test::must(node->issuer.store->run([&](tables::Step& step) {
      order.id = step.next_id(node->chains->orders);
      order.chain = test::must(register_chain(*node->chains, {"local", 1, {1}}, step));
      order.tenant = wallets::find_tenant(node->issuer.wallets, "default")->id;
      order.created = order.updated = step.now();
      step.put(node->chains->orders, order);
    }));
    return show(order.id);
  }

  std::string add_bank_statement() {
    treasury::statements::StatementId id;
    test::must(node->issuer.store->run([&](tables::Step& step) {
      id = open_statement(node->statements,
                          {.tenant = wallets::find_tenant(node->issuer.wallets, "default")->id,
                           .currency = base::Currency::mzn,
                           .format = treasury::statements::Format::csv},
                          step);
    }));
    return show(id);
  }

  std::string add_settlement() {
    test::must(node->issuer.store->run([&](tables::Step& step) {
      const base::Money fee{1, base::Currency::mzn};
      clearing::settlement::Tally tally;
      tally.add({.facts = {.network = clearing::Network::visa,
                           .kind = clearing::Kind::fee,
                           .billing = fee,
                           .settlement = fee},
                 .cleared = {.tenant = wallets::find_tenant(node->issuer.wallets, "default")->id},
                 .booked_to = ledger::Role::network_fees});
      test::must(tally.book(node->clearing->settlement, step));
    }));
    return get("/v1/network-settlements")["/data/0/id"];
  }

  /// On a purchase that clears on the test card, with one piece of evidence.
  std::map<std::string, std::string> add_dispute() {
    const base::Money amount{1, base::Currency::mzn};
    clearing::Item item{.facts = {.network = clearing::Network::visa,
                                  .kind = clearing::Kind::presentment,
                                  .operation = issuing::Operation::purchase,
                                  .billing = amount,
                                  .settlement = amount}};
    if (const auto number = base::Pan::parse(test_pan)) {
      item.presentment.card = node->issuer.keys().card_hasher().of_pan(*number);
    }
    item.presentment.sale.amount = amount;
    item.complete();
    clearing::RecordId record;
    test::must(node->issuer.store->run([&](tables::Step& step) {
      clearing::Batch batch(*node->clearing, step);
      record = test::must(batch.post({}, item)).id;
      test::must(batch.finish());
    }));
    const JsonObject asked{{"record_id", show(record)},
                           {"reason", "13.1"},
                           {"evidence", JsonArray(1, JsonObject{{"note", "A"}})}};
    const std::string id = send(owner, "POST", "/v1/disputes", serialize(asked),
                                {{"Idempotency-Key", "dispute"}})["/id"];
    return {{"disputes", id},
            {"dispute-evidence", get("/v1/disputes/" + id + "/evidence")["/data/0/id"]}};
  }

  /// A row of each kind in the tenant `default`, by the collection that it is in.
  std::map<std::string, std::string> furnish() {
    webhook_reach.allowed = {test::must(net::AddressRange::parse("127.0.0.1"))};
    const std::string job = add_job();
    const std::string approval = add_approval();
    const issuing::Card card =
        node->issuer.add_card(test_pan, {10'000, base::Currency::mzn}, "p-1");
    const std::string customer = create("/v1/customers", {{"name", "A"}, {"reference", "r"}});
    const std::string wallet = create("/v1/wallets", {{"currency", "MZN"}, {"reference", "r"}});
    const JsonObject transfer{{"from", JsonObject{{"wallet_id", show(card.wallet)}}},
                              {"to", JsonObject{{"wallet_id", wallet}}},
                              {"amount", 1},
                              {"currency", "MZN"}};
    const Answer device = post("/v1/device-tokens", serialize(JsonObject{{"pan", test_pan},
                                                                         {"expiry", "3512"},
                                                                         {"provider", "apple_pay"},
                                                                         {"entry", "on_file"},
                                                                         {"recommendation", "otp"},
                                                                         {"reference", "r"}}));
    const Answer invoice =
        send(owner, "POST", "/v1/invoices", R"({"currency":"MZN","month":"2020-01"})",
             {{"Idempotency-Key", "invoice"}});
    return {{"tenants", "default"},
            {"device-tokens", device["/device_token/id"]},
            {"programs", "default"},
            {"invoices", invoice["/id"]},
            {"jobs", job},
            {"approvals", approval},
            {"events", get("/v1/events?tenant_id=default")["/data/0/id"]},
            {"webhook-endpoints",
             create("/v1/webhook-endpoints",
                    {{"url", fmt::format("http://127.0.0.1:{}/healthz", api->port())}})},
            {"statements", add_bank_statement()},
            {"chain-orders", add_chain_order()},
            {"clearing-records", add_clearing_record()},
            {"network-settlements", add_settlement()},
            {"rules", post("/v1/rules", R"({"scope":{"tenant_id":"default"},"name":"r",
                "kind":"two_countries","window":"1h"})")["/id"]},
            {"customers", customer},
            {"wallet-types",
             create("/v1/wallet-types", {{"name", "A"}, {"kind", "card"}, {"currency", "MZN"}})},
            {"channels",
             create("/v1/channels", {{"name", "A"}, {"flow", "atm_cash"}, {"currency", "MZN"}})},
            {"transfers", send(owner, "POST", "/v1/transfers", serialize(transfer),
                               {{"Idempotency-Key", "first"}})["/id"]},
            {"wallets", show(card.wallet)},
            {"cards", show(card.id)},
            {"transactions", purchase(test_pan, 100)},
            {"system-accounts", get("/v1/system-accounts")["/data/0/id"]},
            {"tokens",
             create("/v1/tokens", {{"name", "x"}, {"role", "viewer"}, {"tenant_id", "default"}})}};
  }

  std::string own;  ///< After `furnish`, an owner's token of the tenant `default`.

 private:
  std::unique_ptr<tables::Table<workflow::Job>> jobs_;
};

TEST_F(Access, TheOpenApiFileHasEveryRouteAndNoOther) {
  std::set<Operation> routed;
  for (const Route& route : router.routes()) {
    routed.insert({std::string(route.method), std::string(route.path),
                   std::string(name_of(route.permission))});
  }
  EXPECT_THAT(described(), testing::ContainerEq(routed));
}

TEST_F(Access, TheOpenApiCheckRefusesAMissingOrExtraField) {
  purchase(test_pan, 1);
  const auto agrees = [](const Json& reply) {
    return agrees_with_openapi(serialize(JsonObject{{"method", "GET"},
                                                    {"target", "/v1/transactions"},
                                                    {"status", 200},
                                                    {"content_type", "application/json"},
                                                    {"reply", serialize(reply)}}));
  };
  Json reply = boost::json::parse(get("/v1/transactions").body);
  JsonObject& transaction = reply.at("data").at(0).as_object();
  EXPECT_TRUE(agrees(reply));
  transaction["pan"] = test_pan;
  EXPECT_FALSE(agrees(reply));
  transaction.erase("pan");
  transaction.erase("reason");
  EXPECT_FALSE(agrees(reply));
}

TEST_F(Access, AnotherTenantsIdIsAsUnknownAsOneNeverMade) {
  auto ids = furnish();
  ids.merge(money_in_and_out(ids.at("wallets")));
  ids.merge(add_dispute());
  const std::string business = caller_of(sign_up(Role::business, false));
  auto merchants = furnish_merchant(business);
  ids.merge(furnish_takings(business, merchants.at("accounts")));
  const std::string customer_with_method = merchants.at("customers");
  ids.merge(merchants);
  ids["readers"] = create("/v1/readers", {{"name", "A"}, {"public_key", reader_key}});
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string stranger = make_token("owner", "other");
  // Backwards, so that a row is deleted last, and a request is withdrawn first.
  const std::set<Operation> operations = described();
  for (const Operation& operation : std::views::reverse(operations)) {
    if (!names_a_private_row(operation)) continue;
    SCOPED_TRACE(operation);
    const Answer unknown = ask(stranger, operation, {});
    if (unknown.status == 403) continue;  // The platform's alone, or an account's.
    Ids named = ids;
    if (operation.path.find("{method_id}") != std::string::npos) {
      named["customers"] = customer_with_method;
    }
    const Answer foreign = ask(stranger, operation, named);
    EXPECT_EQ(foreign.status, 404);
    EXPECT_EQ(foreign.body, unknown.body);
    EXPECT_THAT(ask(own, operation, named).status, testing::AnyOf(200, 201, 202, 409, 422));
  }
}

TEST_F(Access, ATenantReachesNoOtherThroughListsFiltersOrBodies) {
  const auto ids = furnish();
  furnish_merchant(caller_of(sign_up(Role::business, false)));
  create("/v1/readers", {{"name", "A"}, {"public_key", reader_key}});
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string token = make_token("owner", "other");
  const auto read = [&](const std::string& target) { return send(token, "GET", target); };
  const auto write = [&](const char* target, const JsonObject& body) {
    return send(token, "POST", target, serialize(body)).refusal();
  };
  for (const std::string list :
       {"programs", "customers", "wallets", "cards", "transactions", "system-accounts", "audit",
        "jobs", "chain-orders", "accounts", "readers"}) {
    EXPECT_THAT(read("/v1/" + list).each("id"), IsEmpty()) << list;
    EXPECT_EQ(read("/v1/" + list + "?tenant_id=default").status, 404) << list;
  }
  EXPECT_THAT(read("/v1/tenants").each("id"), ElementsAre("other"));
  EXPECT_THAT(read("/v1/tokens").each("tenant_id"), ElementsAre("other"));
  EXPECT_THAT(read("/v1/customers?reference=r").each("id"), IsEmpty());
  EXPECT_THAT(read("/v1/wallets?reference=r").each("id"), IsEmpty());
  EXPECT_EQ(read("/v1/trial-balance")["/lines"], "[]");
  for (const std::string& target :
       {"/v1/wallets?customer_id=" + ids.at("customers"),
        "/v1/cards?customer_id=" + ids.at("customers"), "/v1/cards?wallet_id=" + ids.at("wallets"),
        "/v1/transactions?wallet_id=" + ids.at("wallets"),
        "/v1/chain-orders?card_id=" + ids.at("cards"),
        "/v1/transactions?card_id=" + ids.at("cards"),
        std::string("/v1/trial-balance?tenant_id=default")}) {
    EXPECT_EQ(read(target).status, 404) << target;
  }

  const std::string no_tenant = "404 tenant_id:NOT_FOUND";
  EXPECT_EQ(write("/v1/customers", {{"name", "B"}, {"tenant_id", "default"}}), no_tenant);
  EXPECT_EQ(write("/v1/wallets", {{"currency", "MZN"}, {"tenant_id", "default"}}), no_tenant);
  EXPECT_EQ(write("/v1/programs", {{"id", "p"}, {"name", "P"}, {"tenant_id", "default"}}),
            no_tenant);
  EXPECT_EQ(write("/v1/tokens", {{"name", "t"}, {"role", "owner"}, {"tenant_id", "default"}}),
            no_tenant);
  EXPECT_EQ(write("/v1/wallets", {{"currency", "MZN"}, {"customer_id", ids.at("customers")}}),
            "404 customer_id:NOT_FOUND");
  EXPECT_EQ(write("/v1/cards/find", {{"pan", test_pan}}), "404 pan:NOT_FOUND");
  EXPECT_EQ(write("/v1/cards/find", {{"processor_id", "p-1"}}), "404 processor_id:NOT_FOUND");
  JsonObject card{
      {"pan", "5555555555554444"}, {"expiry", "3012"}, {"wallet_id", ids.at("wallets")}};
  EXPECT_EQ(write("/v1/cards", card), "404 wallet_id:NOT_FOUND");
  card["wallet_id"] = send(token, "POST", "/v1/wallets", R"({"currency":"MZN"})")["/id"];
  EXPECT_EQ(write("/v1/cards", card), "422 program_id:REQUIRED");
  card["program_id"] = "default";
  EXPECT_EQ(write("/v1/cards", card), "404 program_id:NOT_FOUND");
  // Leaving the tenant out must not make a token for the platform.
  EXPECT_EQ(send(token, "POST", "/v1/tokens", R"({"name":"t","role":"owner"})")["/tenant_id"],
            "other");
}

TEST_F(Access, ABadTokenIsRefusedBeforeTheBodyIsRead) {
  const std::string too_long(Route::usual_max_body_bytes + 1, ' ');
  const Answer refused = send(owner + "0", "POST", "/v1/tenants", too_long);
  EXPECT_EQ(refused.refusal(), "401 Authorization:UNAUTHORIZED");
  EXPECT_EQ(refused.header("WWW-Authenticate"), "Bearer");
  EXPECT_EQ(post("/v1/tenants", too_long).refusal(), "413 body:LIMIT_EXCEEDED");
  EXPECT_EQ(send("", "GET", "/v1/me", "", {{"Authorization", "Basic " + owner}}).status, 401);
  EXPECT_EQ(send("", "GET", "/v1/me", "", {{"authorization", "bearer  " + owner}}).status, 200);
}

TEST_F(Access, ARevokedTokenStopsAtOnceAndAfterARestart) {
  const Answer made = post("/v1/tokens", R"({"name":"desk","role":"support"})");
  EXPECT_EQ(made.header("Cache-Control"), "no-store");
  const std::string kept = make_token("viewer");
  const Answer me = send(made["/secret"], "GET", "/v1/me");
  EXPECT_EQ(me["/token/id"], made["/id"]);
  EXPECT_EQ(
      me["/permissions"],
      R"(["read","read_metrics","read_links","manage_customers","block_cards","block_wallets",)"
      R"("read_customer","block_terminals"])");
  EXPECT_THAT(get("/v1/tokens").body, Not(HasSubstr("hft_")));

  const Answer revoked = post("/v1/tokens/" + made["/id"] + "/revoke");
  EXPECT_NE(revoked["/revoked_at"], "null");
  EXPECT_EQ(send(made["/secret"], "GET", "/v1/me").status, 401);
  restart();
  EXPECT_EQ(send(made["/secret"], "GET", "/v1/me").status, 401);
  EXPECT_EQ(send(kept, "GET", "/v1/me").status, 200);
  EXPECT_EQ(post("/v1/tokens/" + made["/id"] + "/revoke").body, revoked.body);
}

TEST_F(Access, ACommandBehindItsTokensRevocationIsRefusedByTheWriter) {
  const std::string admin = make_token("admin");
  // Revoked on the writer, while the HTTP thread has not yet heard of it.
  test::must(node->issuer.store->attempt([&](tables::Step& step) {
    return revoke_token(node->tables, node->tables.tokens.at({2}), step);
  }));
  EXPECT_EQ(send(admin, "POST", "/v1/wallets", R"({"currency":"MZN"})").status, 401);
  EXPECT_THAT(get("/v1/wallets").each("id"), IsEmpty());
}

TEST_F(Access, ATokenWorksUntilItsExpiry) {
  using namespace std::chrono_literals;
  EXPECT_EQ(
      post("/v1/tokens", R"({"name":"a","role":"viewer","expires_at":"1970-01-01"})").refusal(),
      "422 expires_at:INVALID_VALUE");
  const base::Instant now = base::wall_clock();
  test::must(node->issuer.store->run([&](tables::Step& step) {
    add_token(node->tables, {.hash = hash_of_secret("old"), .role = Role::owner, .expires = now},
              step);
  }));
  start_api();
  EXPECT_EQ(send("old", "GET", "/v1/me").status, 401);
  const JsonObject body{
      {"name", "a"}, {"role", "viewer"}, {"expires_at", base::format_instant(now + 1h)}};
  EXPECT_EQ(send(post("/v1/tokens", serialize(body))["/secret"], "GET", "/v1/me").status, 200);
}

TEST_F(Access, TheLastLastingOwnerCannotBeRevoked) {
  const std::string revoke_first = "/v1/tokens/" + get("/v1/me")["/token/id"] + "/revoke";
  make_token("owner", "default");
  create("/v1/tokens", {{"name", "a"}, {"role", "owner"}, {"expires_at", "2999-01-01T00:00:00Z"}});
  EXPECT_EQ(post(revoke_first).refusal(), "409 id:CONFLICT");

  const std::string second = make_token("owner");
  EXPECT_EQ(post(revoke_first).status, 200);
  owner = second;
  EXPECT_EQ(post(revoke_first).status, 200);
  EXPECT_EQ(post("/v1/tokens/" + get("/v1/me")["/token/id"] + "/revoke").status, 409);
}

TEST_F(Access, TheAuditTrailHasEveryChangeThatWasAskedFor) {
  const std::string card = show(node->issuer.add_card(test_pan, {0, base::Currency::mzn}).id);
  const std::string viewer = make_token("viewer");
  const std::string viewer_id = send(viewer, "GET", "/v1/me")["/token/id"];
  send(viewer, "POST", "/v1/cards/" + card + "/close");
  post("/v1/cards/" + card + "/freeze");
  post("/v1/cards/" + card + "/activate");
  post(fmt::format("/v1/cards/{}/freeze", test_pan));
  post("/v1/tenants", "{");
  post("/v1/cards/find", serialize(JsonObject{{"pan", test_pan}}));

  const Answer trail = get("/v1/audit");
  EXPECT_THAT(
      trail.each("action"),
      ElementsAre("POST /v1/tenants", "POST /v1/cards/{id}/freeze", "POST /v1/cards/{id}/activate",
                  "POST /v1/cards/{id}/freeze", "POST /v1/cards/{id}/close", "POST /v1/tokens"));
  EXPECT_THAT(trail.each("status"), ElementsAre("400", "404", "409", "200", "403", "201"));
  EXPECT_THAT(trail.each("target_id"), ElementsAre("null", "null", card, card, card, viewer_id));
  EXPECT_THAT(trail.each("address"), testing::Each("127.0.0.1"));
  EXPECT_EQ(trail["/data/0/token_name"], "first owner");
  EXPECT_EQ(trail["/data/2/code"], "CONFLICT");

  const auto statuses = [&](const std::string& filter) {
    return get("/v1/audit?" + filter).each("status");
  };
  EXPECT_THAT(statuses("token_id=" + viewer_id), ElementsAre("403"));
  EXPECT_THAT(statuses("outcome=forbidden"), ElementsAre("403"));
  EXPECT_THAT(statuses("outcome=refused&target_id=" + card), ElementsAre("409"));
  EXPECT_THAT(statuses("action=POST+/v1/tokens"), ElementsAre("201"));
  EXPECT_THAT(statuses("since=" + trail["/data/2/at"] + "&until=" + trail["/data/0/at"]),
              ElementsAre("404", "409"));
}

TEST_F(Access, NoSecretOrNameReachesTheDiskInTheClear) {
  const auto keyed = [&](const char* key, const char* target, const JsonObject& body) {
    return send(owner, "POST", target, serialize(body), {{"Idempotency-Key", key}});
  };
  const std::string secret =
      keyed("a-private-key", "/v1/tokens", {{"name", "plain-label"}, {"role", "admin"}})["/secret"];
  const std::string customer = keyed("2", "/v1/customers",
                                     {{"name", "Sealed Customer"},
                                      {"phone", "+258841234567"},
                                      {"email", "sealed@example.com"}})["/id"];
  const std::string wallet =
      create("/v1/wallets", {{"currency", "MZN"}, {"customer_id", customer}});
  EXPECT_EQ(keyed(test_pan, "/v1/cards",
                  {{"pan", test_pan},
                   {"expiry", "3012"},
                   {"wallet_id", wallet},
                   {"holder", "SEALED HOLDER"}})
                .status,
            201);
  post(fmt::format("/v1/cards/{}/freeze", test_pan));
  post("/v1/tenants", serialize(JsonObject{{"id", test_pan}, {"name", test_pan}, {test_pan, 1}}));
  restart();

  std::string disk;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file()) disk += test::must(base::read_file(entry.path(), 1U << 30U));
  }
  EXPECT_NE(disk.find("plain-label"), std::string::npos);  // So the search does see what is stored.
  for (const std::string& clear :
       Texts{secret.substr(4), owner.substr(4), test_pan, "a-private-key", "Sealed Customer",
             "841234567", "sealed@", "SEALED HOLDER"}) {
    EXPECT_EQ(disk.find(clear), std::string::npos) << clear;
  }
}

}  // namespace
}  // namespace admin_api
