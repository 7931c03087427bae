#include <fmt/core.h>
#include <gmock/gmock.h>
#include <openssl/core_names.h>
#include <openssl/rsa.h>

#include <atomic>
#include <boost/json/serialize.hpp>
#include <future>

#include "admin-api/http_server.hpp"
#include "admin-api/oidc/verifier.hpp"
#include "admin-api/outcome.hpp"
#include "tests/admin-api/jwt_text.hpp"

namespace admin_api::verifier_test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

/// One key serves under every id, since making one is slow.
EVP_PKEY* signing_key() {
  static const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_RSA_gen(2048),
                                                                       EVP_PKEY_free);
  return key.get();
}

std::string modulus() {
  BIGNUM* number = nullptr;
  EVP_PKEY_get_bn_param(signing_key(), OSSL_PKEY_PARAM_RSA_N, &number);
  std::string bytes(256, '\0');
  BN_bn2bin(number, reinterpret_cast<unsigned char*>(bytes.data()));
  BN_free(number);
  return to_base64url(bytes);
}

std::string signature_of(const std::string& text) {
  std::string bytes(256, '\0');
  std::size_t size = bytes.size();
  EVP_MD_CTX* context = EVP_MD_CTX_new();
  EVP_DigestSignInit(context, nullptr, EVP_sha256(), nullptr, signing_key());
  EVP_DigestSign(context, reinterpret_cast<unsigned char*>(bytes.data()), &size,
                 reinterpret_cast<const unsigned char*>(text.data()), text.size());
  EVP_MD_CTX_free(context);
  return to_base64url(bytes);
}

class Verifier : public testing::Test {
 protected:
  Verifier() { publish("one"); }

  void publish(const char* key_id, const std::string& named_issuer = "") {
    const std::scoped_lock lock(mutex_);
    document_ = {{"issuer", named_issuer.empty() ? issuer : named_issuer},
                 {"jwks_uri", issuer + "/certs"},
                 {"keys", JsonArray{JsonObject{
                              {"kty", "RSA"}, {"kid", key_id}, {"n", modulus()}, {"e", "AQAB"}}}}};
  }

  std::string token(const char* key_id, const char* audience = "holdfast") const {
    const std::string text = jwt_text(
        serialize(JsonObject{{"alg", "RS256"}, {"kid", key_id}}),
        serialize(JsonObject{{"iss", issuer}, {"aud", audience}, {"sub", "ana"}, {"exp", 9e9}}));
    return text + "." + signature_of(text);
  }

  static std::string summary(const base::Result<OidcClaims>& claims) {
    if (claims) return claims->subject;
    return claims.error().code == base::ErrorCode::unavailable ? "unavailable"
                                                               : claims.error().message;
  }
  std::string check(const char* key_id) { return summary(verifier.check(token(key_id), now)); }
  std::string at_once(const std::string& text) {
    const auto verdict = verifier.check_at_once(text, now);
    return verdict ? summary(*verdict) : "must fetch";
  }

 private:
  Response answer(const Request& request) {
    if (request.path.back() == "openid-configuration") ++fetches;
    const std::scoped_lock lock(mutex_);
    return {.status = is_down ? 503 : 200, .body = serialize(document_)};
  }

  std::mutex mutex_;
  JsonObject document_;  ///< Both the discovery document and the key set.

 protected:
  std::atomic<int> fetches = 0;
  std::atomic<bool> is_down = false;
  const std::unique_ptr<HttpServer> server =
      HttpServer::start({.listen = {"127.0.0.1", 0}},
                        {.handle = [this](const Request& request,
                                          const Reply& reply) { reply(answer(request)); }})
          .value();
  const std::string issuer = fmt::format("http://127.0.0.1:{}/realms/test", server->port());
  OidcVerifier verifier{{.issuer = issuer, .audience = "holdfast"}};
  base::Instant now{1'800'000'000s};
};

TEST_F(Verifier, FetchesOnceAndOnlyForATokenThatCouldBeGood) {
  EXPECT_THAT(at_once(token("one", "account")), HasSubstr("audience"));
  EXPECT_EQ(at_once(token("one")), "must fetch");
  EXPECT_EQ(fetches, 0);
  std::vector<std::future<std::string>> callers(8);
  for (auto& caller : callers)
    caller = std::async(std::launch::async, [&] { return check("one"); });
  for (auto& caller : callers) EXPECT_EQ(caller.get(), "ana");
  EXPECT_EQ(at_once(token("one")), "ana");
  EXPECT_THAT(at_once(token("one") + "AA"), HasSubstr("wrong signature"));
  EXPECT_EQ(fetches, 1);
}

TEST_F(Verifier, ANewKeyWorksRightAfterAFetch) {
  EXPECT_THAT(check("two"), HasSubstr("does not list"));
  publish("two");
  EXPECT_EQ(check("two"), "ana");
}

TEST_F(Verifier, AWithdrawnKeyStopsWorking) {
  EXPECT_EQ(check("one"), "ana");
  publish("two");
  now += 5min - 1s;
  EXPECT_EQ(at_once(token("one")), "ana");
  now += 1s;
  EXPECT_EQ(at_once(token("one")), "must fetch");
  EXPECT_THAT(check("one"), HasSubstr("does not list"));
}

TEST_F(Verifier, KnownKeysLastAnHourOfAnOutage) {
  EXPECT_EQ(check("one"), "ana");
  is_down = true;
  now += 59min;
  EXPECT_EQ(check("one"), "ana");
  now += 29s;
  EXPECT_EQ(at_once(token("one")), "ana");
  now += 1s;
  EXPECT_EQ(at_once(token("one")), "must fetch");
  EXPECT_EQ(check("two"), "unavailable");
  now += 30s;
  EXPECT_EQ(check("one"), "unavailable");
  is_down = false;
  EXPECT_EQ(check("one"), "ana");
}

TEST_F(Verifier, TakesNoKeysFromAnotherIssuer) {
  publish("one", issuer + "/");
  EXPECT_EQ(check("one"), "unavailable");
}

}  // namespace
}  // namespace admin_api::verifier_test
