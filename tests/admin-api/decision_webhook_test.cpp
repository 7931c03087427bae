#include "admin-api/webhooks/signature.hpp"
#include "tests/admin-api/live_api.hpp"

// tests/system/webhook_test.py has a program being asked.
namespace admin_api {
namespace {

using DecisionWebhookRoutes = LiveApi;

// Agreed by npm's standardwebhooks and by openssl.
TEST(WebhookSignature, IsAsTheSpecificationHasIt) {
  const std::vector<std::string> secrets{"0123456789abcdef01234567", "an earlier secret"};
  EXPECT_EQ(format_webhook_secret(secrets[0]), "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3");
  const net::Headers headers = webhook_headers(
      "msg_1", base::Instant(std::chrono::seconds(1'700'000'000)), R"({"a":1})", secrets);
  EXPECT_EQ(headers.find("webhook-timestamp"), "1700000000");
  EXPECT_THAT(std::string(headers.find("webhook-signature").value_or("")),
              testing::StartsWith("v1,WUgAXU8H0NQ1/7M+TtMwKma2b74a3/TCgekiM3YUdN8= v1,"));
}

TEST_F(DecisionWebhookRoutes, ShowTheSecretOnlyWhenItIsNew) {
  const std::string path = "/v1/programs/default/decision-webhook";
  const auto put = [&](std::string_view body) { return send(owner, "PUT", path, body); };
  EXPECT_EQ(get(path)["/url"], "null");
  EXPECT_EQ(post(path + "/rotate-secret").status, 409);
  EXPECT_EQ(put(R"({"url":"https://127.0.0.1/","timeout_ms":10001})").refusal(),
            "422 fallback:REQUIRED timeout_ms:INVALID_VALUE url:INVALID_VALUE");

  const std::string secret =
      put(R"({"url":"https://example.com/a","fallback":"decline"})")["/secret"];
  EXPECT_THAT(secret, testing::MatchesRegex("whsec_.{43}="));
  const Answer changed = put(R"({"url":"https://example.com/b","fallback":"approve"})");
  EXPECT_THAT(changed.body, testing::Not(testing::HasSubstr("secret")));
  EXPECT_EQ(get(path).body, changed.body);
  EXPECT_EQ(changed["/timeout_ms"], "1500");
  EXPECT_NE(post(path + "/rotate-secret")["/secret"], secret);
  EXPECT_EQ(send(owner, "DELETE", path).status, 200);
  EXPECT_EQ(get(path)["/url"], "null");
}

}  // namespace
}  // namespace admin_api
