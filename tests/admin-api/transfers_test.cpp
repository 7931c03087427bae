#include <boost/json/serialize.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

class TransferRoutes : public LiveApi {
 protected:
  Answer transfer(const JsonObject& to, std::int64_t amount, const std::string& key = "",
                  std::string_view token = "") {
    const JsonObject body{{"from", JsonObject{{"wallet_id", payer}}},
                          {"to", to},
                          {"amount", amount},
                          {"currency", "MZN"}};
    return send(token.empty() ? owner : token, "POST", "/v1/transfers", serialize(body),
                {{"Idempotency-Key", key.empty() ? std::to_string(++keys_) : key}});
  }
  Answer set_fee(const std::string& flow, std::string_view body) {
    return send(owner, "PUT", "/v1/tenants/default/fees/" + flow, body);
  }
  std::string posted(const std::string& wallet) { return get("/v1/wallets/" + wallet)["/posted"]; }

  const std::string payer =
      show(node->issuer.add_card(test_pan, {30'000'000, base::Currency::mzn}).wallet);
  const std::string payee = create("/v1/wallets", {{"currency", "MZN"}});

 private:
  int keys_ = 0;
};

TEST_F(TransferRoutes, ATransferCostsWhatWasQuotedAndMovesOnce) {
  EXPECT_EQ(
      set_fee("transfer",
              R"({"currency":"MZN","commission":{"fixed":294},"stamp_tax_bps":200})")["/status"],
      "in_force");
  EXPECT_EQ(
      set_fee(
          "transfer",
          R"({"currency":"MZN","commission":{"bps":1},"effective_from":"2099-01-01"})")["/status"],
      "scheduled");
  EXPECT_EQ(
      post("/v1/quotes", R"({"flow":"transfer","amount":10000,"currency":"MZN"})")["/sender_pays"],
      "10300");
  EXPECT_EQ(
      post("/v1/quotes", R"({"flow":"transfer","amount":10000,"currency":"MZN","at":"2099-01-01"})")
          ["/sender_pays"],
      "10001");

  const std::string friendly = base::to_lower(get("/v1/wallets/" + payee)["/friendly_id"]);
  EXPECT_EQ(get("/v1/wallets?friendly_id=" + friendly).each("id"), Texts{payee});
  const Answer first = transfer({{"friendly_id", friendly}}, 10'000, "once");
  EXPECT_EQ(first.status, 201);
  EXPECT_EQ(first["/fee/stamp_tax"], "6");
  EXPECT_EQ(transfer({{"friendly_id", friendly}}, 10'000, "once").body, first.body);
  EXPECT_EQ(posted(payer) + " " + posted(payee), "29989700 10000");
  EXPECT_EQ(get("/v1/transfers?status=completed&wallet_id=" + payee).each("id"),
            Texts{first["/id"]});
  EXPECT_EQ(get("/v1/wallets/" + payee + "/statement")["/data/0/transfer_id"], first["/id"]);
  EXPECT_EQ(get("/v1/tenants/default/fees").each("status"), (Texts{"scheduled", "in_force"}));
  EXPECT_EQ(transfer({{"wallet_id", payee}}, 29'989'401).refusal(),
            "422 amount:INSUFFICIENT_FUNDS");
  EXPECT_EQ(post("/v1/transfers", serialize(JsonObject{{"from", JsonObject{{"wallet_id", payer}}},
                                                       {"to", JsonObject{{"wallet_id", payee}}},
                                                       {"amount", 1},
                                                       {"currency", "MZN"}}))
                .status,
            400);
}

TEST_F(TransferRoutes, ABadTariffNamesItsField) {
  EXPECT_EQ(set_fee("manual", R"({"currency":"MZN","commission":{}})").refusal(),
            "422 flow:INVALID_VALUE");
  EXPECT_EQ(set_fee("nothing", R"({"currency":"MZN","commission":{}})").status, 404);
  EXPECT_EQ(
      set_fee("transfer", R"({"currency":"MZN","commission":{"minimum":2,"maximum":1}})").refusal(),
      "422 commission.maximum:INVALID_VALUE");
  EXPECT_EQ(
      set_fee("transfer", R"({"currency":"MZN","commission":{"bands":[{"up_to":2},{"up_to":2}]}})")
          .refusal(),
      "422 commission.bands:INVALID_VALUE");
  EXPECT_EQ(
      set_fee("transfer", R"({"currency":"MZN","commission":{},"effective_from":"2020-01-01"})")
          .refusal(),
      "422 effective_from:INVALID_VALUE");
}

TEST_F(TransferRoutes, NoTransferReachesASystemWalletOrAnotherTenant) {
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}, {"time_zone", "Africa/Maputo"}});
  const std::string foreign = create("/v1/wallets", {{"currency", "MZN"}, {"tenant_id", "other"}});
  const std::string source =
      create("/v1/system-wallets", {{"role", "source"}, {"name", "Banks"}, {"currency", "MZN"}});
  const std::string token = make_token("owner", "default");
  EXPECT_EQ(transfer({{"wallet_id", foreign}}, 1).refusal(), "422 to:INVALID_VALUE");
  EXPECT_EQ(transfer({{"wallet_id", foreign}}, 1, "", token).status, 404);
  EXPECT_EQ(transfer({{"wallet_id", source}}, 1).refusal(), "422 to.wallet_id:INVALID_VALUE");
  EXPECT_EQ(transfer({{"wallet_id", payer}}, 1).refusal(), "422 to:INVALID_VALUE");
  EXPECT_EQ(send(token, "GET", "/v1/system-wallets").each("id"), Texts{source});

  const JsonObject channel{{"name", "Bank"}, {"flow", "bank_deposit"}, {"currency", "MZN"}};
  const std::string path = "/v1/channels/" + create("/v1/channels", channel);
  const auto enable_with = [&](const Json& wallet) {
    return send(owner, "PATCH", path,
                serialize(JsonObject{{"enabled", true}, {"source_wallet_id", wallet}}));
  };
  EXPECT_EQ(enable_with(nullptr).refusal(), "422 source_wallet_id:REQUIRED");
  EXPECT_EQ(enable_with(Json(payee)).refusal(), "422 source_wallet_id:INVALID_VALUE");
  EXPECT_EQ(enable_with(Json(source))["/enabled"], "true");
  EXPECT_EQ(post(path + "/disable")["/enabled"], "false");
}

// Aviso 7/GBM/2024: a balance of 200,000 MT at level I, and 500,000 at level II.
TEST_F(TransferRoutes, MozambiquesSampleLimitsRiseWithTheCustomersLevel) {
  const std::string sample = test::must(
      base::read_file(HOLDFAST_SOURCE_DIR "/config/samples/wallet-type-mozambique.json", 9999));
  const std::string type = post("/v1/wallet-types", sample)["/id"];
  const std::string customer = create("/v1/customers", {{"name", "A"}});
  const std::string wallet =
      create("/v1/wallets", {{"currency", "MZN"}, {"customer_id", customer}, {"type_id", type}});
  EXPECT_EQ(transfer({{"wallet_id", wallet}}, 20'000'001).refusal(), "422 amount:LIMIT_EXCEEDED");
  EXPECT_EQ(send(owner, "PATCH", "/v1/customers/" + customer, R"({"verification_level":2})").status,
            200);
  EXPECT_EQ(transfer({{"wallet_id", wallet}}, 20'000'001).status, 201);

  const std::string card_type =
      create("/v1/wallet-types", {{"name", "Card"}, {"kind", "card"}, {"currency", "MZN"}});
  EXPECT_EQ(send(owner, "PATCH", "/v1/wallets/" + payee,
                 serialize(JsonObject{{"type_id", card_type}}))["/kind"],
            "card");
  EXPECT_EQ(transfer({{"wallet_id", payee}}, 1)["/flow"], "card_load");
}

}  // namespace
}  // namespace admin_api
