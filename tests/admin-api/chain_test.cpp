#include <boost/json/serialize.hpp>

#include "chain/evm/abi.hpp"
#include "chain/funding/chains.hpp"
#include "chain/funding/sending.hpp"
#include "chain/funding/tables.hpp"
#include "hsm/session_key.hpp"
#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace chain_test {
namespace {

using chain::Address;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr Address usdc{2};
constexpr Address account{3};
constexpr Address elsewhere{4};
constexpr std::int64_t one_usdc = 1'000'000;

/// The routes, with a node that is down: the test says what the watcher would have seen. Those of
/// tests/chain/ have a real one. A USDC costs MZN 50.00 and 1%, so a centavo takes 202 units.
class ChainRoutes : public LiveApi {
 protected:
  ChainRoutes() {
    const auto url = fmt::format("http://127.0.0.1:{}/a-secret-key", down_->port());
    chain_settings.chains.push_back({.name = "local",
                                     .chain_id = 31337,
                                     .rpc = {test::must(chain::rpc::Url::parse(url))},
                                     .token = usdc,
                                     .policy = {.max_head_age = std::chrono::hours(1)}});
    start_api();
    key = hsm::make_session_key(node->issuer.keys());
    card = node->issuer.add_card(test_pan, {0, base::Currency::mzn});
    path = "/v1/cards/" + show(card.id) + "/funding";
  }

  ~ChainRoutes() override {
    api.reset();
    node->runner.reset();
  }

  void run(store::Decide decide) { test::must(node->issuer.store->run(std::move(decide))); }

  Answer keyed(std::string_view target, const JsonObject& body = {}) {
    return send(owner, "POST", target, serialize(body),
                {{"Idempotency-Key", std::to_string(++requests_)}});
  }

  void deploy() {
    post("/v1/chains/local/keys");
    node->runner->stop();  // Its watcher would undo what the test says.
    run([&](tables::Step& step) {
      chain::Tables& tables = *node->chains;
      const chain::OrderId order = step.next_id(tables.orders);
      order_deployment(tables, id, {.delay_seconds = 45 * 86'400}, step);
      note_deployed(tables, order, {{5}, {6}, {7}, {8}, {9}, {10}}, {}, step);
      rewind(tables, id, {0, {1}}, step);
    });
    mine({});
    send(owner, "PUT", "/v1/token-rates/MZN",
         R"({"price":"50","spread_bps":100,"valid_seconds":3600})");
  }

  /// In a block that is final at once.
  void mine(std::vector<chain::Log> logs) {
    ++head_;
    for (std::uint32_t index = 0; index < logs.size(); ++index) logs[index].place = {head_, index};
    run([&](tables::Step& step) {
      const chain::Block block{head_, {1}, std::chrono::floor<std::chrono::seconds>(step.now())};
      note_logs(*node->chains, id, logs, step);
      for (const chain::Log& log : logs) {
        book(*node->chains, std::array{chain::Sighting{{id, log.place}}}, step);
      }
      advance(*node->chains, id, block, false, step);
      finish_booking(*node->chains, id, block, step);
    });
  }

  static chain::Log transfer(const Address& from, const Address& to, std::int64_t amount) {
    return {.kind = chain::LogKind::transfer, .account = from, .other = to, .amount = amount};
  }

  void finish_newest_order() {
    const Answer orders = get("/v1/chain-orders");
    const std::int64_t amount = std::stoll(orders["/data/0/amount"]);
    std::vector<chain::Log> logs{{.kind = chain::LogKind::order_done,
                                  .account = account,
                                  .id = test::must(chain::parse_word(orders["/data/0/onchain_id"])),
                                  .amount = amount,
                                  .transaction_hash = {1}}};
    if (amount != 0) logs.push_back(transfer(account, elsewhere, amount));
    mine(logs);
  }

  std::string signed_by_holder(const chain::Word& digest) {
    const std::string bytes =
        test::must(sign_with_session_key(node->issuer.keys(), key.sealed, chain::bytes_of(digest)));
    return chain::format_hex(
        chain::with_parity(digest, bytes, holder()).value_or(chain::Signature{}).bytes());
  }

  [[nodiscard]] Address holder() const { return chain::address_of_key(key.public_key); }

  std::string proof_of(const Address& address) {
    const Answer challenge = keyed(
        path + "/challenge", {{"chain", "local"}, {"address", chain::format_address(address)}});
    return signed_by_holder(chain::personal_message_hash(challenge["/message"]));
  }

  /// With USDC 100 in it.
  void open_source(JsonObject terms) {
    deploy();
    terms["signature"] = proof_of(holder());
    EXPECT_EQ(keyed(path, terms)["/status"], "opening");
    finish_newest_order();
    mine({transfer(elsewhere, account, 100 * one_usdc)});
  }

  JsonObject payment(std::uint64_t amount) {
    const chain::SafeTransaction transaction{
        .to = usdc, .data = chain::abi::call("transfer(address,uint256)", {elsewhere, amount})};
    return {{"to", chain::format_address(usdc)},
            {"value", "0"},
            {"data", chain::format_hex(transaction.data)},
            {"nonce", 0},
            {"signature", signed_by_holder(safe_transaction_hash(31337, account, transaction))}};
  }

  static constexpr chain::ChainId id{1};
  hsm::SessionKey key;
  issuing::Card card;
  std::string path;

 private:
  std::unique_ptr<HttpServer> down_ = test::must(HttpServer::start(
      {.listen = {"127.0.0.1", 0}},
      {.handle = [](const Request& /*request*/, const Reply& reply) { reply({.status = 503}); }}));
  std::uint64_t head_ = 0;
  int requests_ = 0;
};

TEST_F(ChainRoutes, AChainShowsItsKeysAndNoSecretOfItsUrl) {
  const Answer before = get("/v1/chains");
  EXPECT_EQ(before["/data/0/status"], "undeployed");
  EXPECT_EQ(before["/data/0/keys/hold"], "null");
  const Answer keys = post("/v1/chains/local/keys");
  EXPECT_EQ(post("/v1/chains/local/keys").body, keys.body);
  EXPECT_EQ(keyed(path + "/challenge", {{"chain", "local"}, {"address", keys["/hold"]}}).refusal(),
            "409 chain:CONFLICT");
  deploy();
  const Answer after = get("/v1/chains/local");
  EXPECT_EQ(after["/status"], "ready");
  EXPECT_EQ(after["/keys/cosigner"], keys["/cosigner"]);
  EXPECT_EQ(post("/v1/chains/local/deploy")["/status"], "ready");
  EXPECT_EQ(post("/v1/chains/local/resume")["/status"], "ready");
  const Answer report = get("/v1/chains/local/report");
  EXPECT_EQ(report.status, 503);
  const std::string metrics = get("/metrics").body;
  EXPECT_THAT(metrics, HasSubstr("holdfast_chain_open_orders{chain=\"local\"} 0"));
  EXPECT_THAT(after.body + report.body + metrics, Not(HasSubstr("secret")));
  EXPECT_EQ(get("/v1/chains/other").refusal(), "404 name:NOT_FOUND");
}

TEST_F(ChainRoutes, ARateIsTextInMajorUnits) {
  const auto put = [&](const std::string& currency, std::string_view body) {
    return send(owner, "PUT", "/v1/token-rates/" + currency, body);
  };
  EXPECT_EQ(put("mzn", R"({"price":" 63,910","valid_seconds":60})")["/price"], "63.91");
  EXPECT_EQ(put("MZN", R"({"price":63.91,"spread_bps":2001,"valid_seconds":0})").refusal(),
            "422 price:INVALID_FORMAT spread_bps:INVALID_VALUE valid_seconds:INVALID_VALUE");
  EXPECT_EQ(put("MZN", R"({"price":"0","valid_seconds":60})").refusal(), "422 price:INVALID_VALUE");
  EXPECT_EQ(put("USDC.1", R"({"price":"1","valid_seconds":60})").refusal(),
            "422 currency:INVALID_VALUE");
  EXPECT_THAT(get("/v1/token-rates").each("price"), ElementsAre("63.91"));
}

TEST_F(ChainRoutes, OnlyTheAddressesOwnSignatureEnrolsItAndOnlyOnce) {
  deploy();
  EXPECT_EQ(get(path)["/source"], "null");
  EXPECT_EQ(keyed(path, {{"strategy", "escrow"}, {"signature", proof_of(elsewhere)}}).refusal(),
            "422 signature:INVALID_VALUE");
  const std::string proof = proof_of(holder());
  EXPECT_EQ(keyed(path, {{"strategy", "escrow"}, {"signature", "0x12"}, {"cap", 1}}).refusal(),
            "422 cap:INVALID_VALUE signature:INVALID_FORMAT");
  EXPECT_EQ(keyed(path, {{"strategy", "cosigner"}, {"signature", proof}}).refusal(),
            "422 cap:REQUIRED");
  EXPECT_EQ(
      keyed(path, {{"strategy", "cosigner"}, {"signature", proof}, {"cap", 1}, {"maker", "x"}})
          .refusal(),
      "422 maker:INVALID_VALUE");
  const JsonObject enrolment{{"strategy", "escrow"}, {"signature", proof}};
  EXPECT_EQ(keyed(path, enrolment)["/address"], chain::format_address(holder()));
  EXPECT_EQ(keyed(path, enrolment).refusal(), "409 signature:CONFLICT");
  EXPECT_EQ(get(path)["/source/status"], "active");
  EXPECT_EQ(get("/v1/wallets/" + show(card.wallet))["/is_mirror"], "true");
  EXPECT_EQ(keyed(path + "/withdrawals", {{"amount", 1}}).refusal(), "409 id:CONFLICT");
}

TEST_F(ChainRoutes, WhatIsBeingCollectedIsNoOverdraft) {
  open_source({{"strategy", "prepaid"}});
  purchase(test_pan, 100'000);
  const Answer funding = get(path);
  EXPECT_EQ(funding["/collecting"], "100000");
  EXPECT_EQ(funding["/source/spendable"], "79800000");
  const std::string write_off = "/v1/wallets/" + show(card.wallet) + "/write-off";
  EXPECT_THAT(get("/v1/overdrawn-wallets").each("wallet_id"), IsEmpty());
  EXPECT_EQ(keyed(write_off, {{"reason", "a"}}).status, 409);

  // What is left pays for MZN 3950.49 of this advice.
  issuing::Message forced{.amount = {400'000, base::Currency::mzn},
                          .operation = issuing::Operation::purchase};
  decide(test_pan, issuing::Kind::financial_advice, forced);
  EXPECT_EQ(keyed(path + "/collect")["/debt"], "4951");
  EXPECT_THAT(get("/v1/overdrawn-wallets").each("overdraft"), ElementsAre("4951"));
  EXPECT_EQ(keyed(write_off, {{"reason", "a"}})["/amount"], "4951");
}

TEST_F(ChainRoutes, OrdersAndEventsAreListedForTheirCard) {
  open_source({{"strategy", "prepaid"}});
  purchase(test_pan, 500'000);
  EXPECT_EQ(post(path + "/withdrawals", R"({"amount":1})").status, 400);
  EXPECT_EQ(keyed(path + "/withdrawals", {{"amount", 100 * one_usdc + 1}}).refusal(),
            "422 amount:INSUFFICIENT_FUNDS");
  const std::string order = keyed(path + "/withdrawals", {{"amount", one_usdc}})["/id"];
  EXPECT_EQ(get("/v1/chain-orders/" + order)["/card_id"], show(card.id));
  keyed(path, {{"strategy", "cosigner"}, {"cap", 1}, {"signature", proof_of(holder())}});

  const std::string list = "/v1/chain-orders?limit=1&card_id=" + show(card.id);
  EXPECT_THAT(walk(list, "kind"), ElementsAre("open", "withdraw", "open"));
  EXPECT_THAT(walk(list + "&open=true", "kind"), ElementsAre("open", "withdraw"));
  EXPECT_THAT(get("/v1/chain-orders?open=false").each("kind"), ElementsAre("open", "deploy"));
  EXPECT_THAT(send(make_token("viewer", "default"), "GET", "/v1/chain-orders").each("kind"),
              Not(Contains("deploy")));

  const Answer events = get("/v1/events?type=funding.*");
  EXPECT_THAT(events.each("type"),
              ElementsAre("funding.opened", "funding.deposit", "funding.shortfall"));
  EXPECT_EQ(events["/data/2/data/amount"], "1000000");
}

TEST_F(ChainRoutes, TheCosignerSignsOnlyTheHoldersTransactionsThatLeaveHoldsCovered) {
  open_source({{"strategy", "cosigner"}, {"cap", 1000 * one_usdc}});
  purchase(test_pan, 100'000);
  JsonObject altered = payment(1);
  altered["value"] = 1;
  EXPECT_EQ(keyed(path + "/cosign", altered).refusal(), "422 signature:INVALID_VALUE");
  altered["value"] = "1e18";
  altered["to"] = "0x12";
  EXPECT_EQ(keyed(path + "/cosign", altered).refusal(),
            "422 to:INVALID_FORMAT value:INVALID_FORMAT");
  EXPECT_EQ(keyed(path + "/cosign", payment(79'800'001)).refusal(), "422 data:INSUFFICIENT_FUNDS");

  const Answer cosigned = keyed(path + "/cosign", payment(79'800'000));
  const auto ours =
      test::must(chain::parse_hex(cosigned["/signature"]).and_then(chain::read_signature));
  const auto signer = recover(test::must(chain::parse_word(cosigned["/safe_tx_hash"])), ours);
  EXPECT_EQ(chain::format_address(signer.value_or(Address{})),
            get("/v1/chains/local")["/keys/cosigner"]);
  EXPECT_EQ(cosigned["/signatures"].size(), 2 + 2 * 130);
  EXPECT_EQ(get(path)["/source/spendable"], "0");

  const std::string next = keyed(path + "/session-key")["/next_session_key"];
  EXPECT_NE(next, get(path)["/source/session_key"]);
  EXPECT_EQ(keyed(path + "/session-key")["/next_session_key"], next);
}

TEST_F(ChainRoutes, TheBooksShowUsdcAndThePoolsLeaveItOut) {
  open_source({{"strategy", "prepaid"}});
  purchase(test_pan, 100'000);
  finish_newest_order();
  const std::string payments = "/v1/chains/local/offramp-payments";
  JsonObject sale{{"currency", "MZN"}, {"token_amount", 20'200'001}, {"amount", 101'000}};
  EXPECT_EQ(keyed(payments, sale).refusal(), "409 token_amount:CONFLICT");
  sale["token_amount"] = 20'200'000;
  EXPECT_EQ(keyed(payments, sale)["/gain"], "1000");
  EXPECT_THAT(get(payments).each("status"), ElementsAre("expected"));

  const Answer trial = get("/v1/trial-balance");
  EXPECT_EQ(trial["/balanced"], "true");
  EXPECT_THAT(trial.each("currency", "/totals"), ElementsAre("MZN", "USDC.1"));
  EXPECT_THAT(get("/v1/system-accounts").each("role"), Contains("vaults"));
  EXPECT_EQ(get("/v1/wallets/" + show(card.wallet) + "/statement")["/data/0/purpose"], "chain");
  const Answer pools = get("/v1/reconciliation");
  EXPECT_THAT(pools.each("currency", "/pools"), ElementsAre("MZN"));
  EXPECT_THAT(pools.each("name", "/pools/0/differences"), Contains("owed_by_offramp"));
  EXPECT_EQ(post("/v1/business-days/close", R"({"date":"today","force":true})").status, 200);
  EXPECT_THAT(get("/v1/exports/general-ledger?date=today").body,
              HasSubstr("vaults,USDC.1,0.000000,100.000000,20.200000,"));
}

}  // namespace
}  // namespace chain_test
}  // namespace admin_api
