#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "admin-api/oidc/jose.hpp"
#include "admin-api/oidc/key_set.hpp"
#include "admin-api/oidc/settings.hpp"
#include "base/file.hpp"
#include "tests/admin-api/jwt_text.hpp"

namespace admin_api::jwt_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Signature = KeySet::Signature;

/// A null takes the member out.
std::string changed(JsonObject object, std::string_view changes) {
  const Json parsed = boost::json::parse(changes);
  for (const auto& [name, value] : parsed.as_object()) {
    object[name] = value;
    if (value.is_null()) object.erase(name);
  }
  return serialize(object);
}

base::Result<UnverifiedJwt> read(std::string_view token) {
  return read_jwt(token, "https://id.test", "holdfast", base::Instant(1000s));
}

base::Result<UnverifiedJwt> read_changed(std::string_view header, std::string_view claims) {
  const JsonObject usual{
      {"iss", "https://id.test"}, {"aud", "holdfast"}, {"sub", "ana"}, {"exp", 1300}};
  return read(jwt_text(changed({{"alg", "RS256"}}, header), changed(usual, claims)) + ".c2ln");
}

TEST(Jwt, Base64urlHasOneSpelling) {
  // RFC 7515, appendix C.
  EXPECT_EQ(jose::from_base64url("A-z_4ME"), "\x03\xEC\xFF\xE0\xC1");
  for (const char* text : {"A-z_4ME=", "A+z/4ME", "A-z_4MF", "A-z_A", "A-z_ 4ME"}) {
    EXPECT_FALSE(jose::from_base64url(text)) << text;
  }
}

TEST(Jwt, EachRuleNamesItsCause) {
  struct Row {
    const char* header;
    const char* claims;
    const char* cause;  ///< Null for a good token.
  };
  for (const Row& row : {
           Row{"{}", "{}", nullptr},
           Row{R"({"typ":"JWT"})", R"({"typ":"Bearer"})", nullptr},
           Row{R"({"typ":"application/AT+JWT"})", "{}", nullptr},
           Row{R"({"typ":"logout+jwt"})", "{}", "not an access token"},
           Row{R"({"alg":"none"})", "{}", "algorithm"},
           Row{R"({"alg":"HS256"})", "{}", "algorithm"},
           Row{R"({"alg":null})", "{}", "algorithm"},
           Row{R"({"crit":["exp"]})", "{}", "critical"},
           Row{"{}", R"({"typ":"ID"})", "not an access token"},
           Row{"{}", R"({"typ":"Refresh"})", "not an access token"},
           Row{"{}", R"({"iss":"https://id.test/"})", "issuer"},
           Row{"{}", R"({"iss":null})", "issuer"},
           Row{"{}", R"({"aud":["account","holdfast"]})", nullptr},
           Row{"{}", R"({"aud":["account",["holdfast"]]})", "audience"},
           Row{"{}", R"({"aud":"holdfast-console"})", "audience"},
           Row{"{}", R"({"aud":null,"azp":"holdfast"})", "audience"},
           Row{"{}", R"({"exp":996})", nullptr},
           Row{"{}", R"({"exp":995})", "expired"},
           Row{"{}", R"({"exp":1300.5})", nullptr},
           Row{"{}", R"({"exp":null})", "expiry"},
           Row{"{}", R"({"exp":"1300"})", "expiry"},
           Row{"{}", R"({"exp":1e300})", "expiry"},
           Row{"{}", R"({"nbf":0})", nullptr},
           Row{"{}", R"({"nbf":1005})", nullptr},
           Row{"{}", R"({"nbf":1006})", "not valid yet"},
           Row{"{}", R"({"sub":null})", "subject"},
           Row{"{}", R"({"sub":"a\nb"})", "subject"},
           Row{"{}", R"({"realm_access":{"roles":"admin"}})", nullptr},
       }) {
    SCOPED_TRACE(std::string(row.header) + row.claims);
    const auto jwt = read_changed(row.header, row.claims);
    ASSERT_EQ(jwt.has_value(), row.cause == nullptr);
    if (jwt) continue;
    EXPECT_EQ(jwt.error().code, base::ErrorCode::forbidden);
    EXPECT_THAT(jwt.error().message, HasSubstr(row.cause));
  }
}

TEST(Jwt, RefusesWhatIsMalformed) {
  const std::string twice = jwt_text(R"({"alg":"none","alg":"RS256"})", "{}") + ".c2ln";
  for (const char* token : {"", "..", "e30.e30", "W10.e30.c2ln", "a.b.c.d.e", twice.c_str()}) {
    EXPECT_THAT(read(token).error().message, HasSubstr("well-formed")) << token;
  }
  EXPECT_THAT(read(std::string(max_jwt_bytes, 'a') + "..").error().message, HasSubstr("too long"));
}

class PeersTokens : public testing::Test {
 protected:
  UnverifiedJwt token(const char* algorithm) const {
    const base::Instant issued(std::chrono::seconds(file_.at("issued").as_int64()));
    return read_jwt(file_.at("tokens").at(algorithm).as_string(), file_.at("issuer").as_string(),
                    "holdfast", issued)
        .value();
  }

  KeySet keys(std::string_view changes_to_each = "{}") const {
    JsonArray listed;
    for (const Json& key : file_.at("keys").as_array()) {
      listed.push_back(boost::json::parse(changed(key.as_object(), changes_to_each)));
    }
    return KeySet::parse(serialize(JsonObject{{"keys", listed}})).value_or(KeySet());
  }

 private:
  const Json file_ = boost::json::parse(
      base::read_file(HOLDFAST_SOURCE_DIR "/tests/admin-api/oidc_tokens.json", 65'536).value());
};

TEST_F(PeersTokens, AreGoodUntilAnythingChanges) {
  for (const char* algorithm : {"RS256", "PS256", "ES256"}) {
    SCOPED_TRACE(algorithm);
    const UnverifiedJwt good = token(algorithm);
    EXPECT_EQ(good.claims.subject, "ana");
    EXPECT_EQ(good.claims.name, "ana");
    EXPECT_THAT(good.claims.realm_roles,
                ElementsAre("default-roles-holdfast", "offline_access", "holdfast-reviewer"));
    const auto after = [&](auto change) {
      UnverifiedJwt copy = good;
      change(copy);
      return keys().check(copy);
    };
    EXPECT_EQ(keys().check(good), Signature::good);
    EXPECT_EQ(after([](auto& jwt) { jwt.key_id.clear(); }), Signature::good);
    EXPECT_EQ(after([](auto& jwt) { jwt.key_id = "another"; }), Signature::unknown_key);
    EXPECT_EQ(after([](auto& jwt) { jwt.signed_text += 'A'; }), Signature::bad);
    EXPECT_EQ(after([](auto& jwt) { ++jwt.signature[9]; }), Signature::bad);
    EXPECT_EQ(after([](auto& jwt) { jwt.signature.pop_back(); }), Signature::bad);
    EXPECT_EQ(after([](auto& jwt) { std::ranges::fill(jwt.signature, '\0'); }), Signature::bad);
  }
}

TEST_F(PeersTokens, NeedAKeyThatIsForTheirAlgorithm) {
  EXPECT_EQ(keys(R"({"alg":null})").check(token("PS256")), Signature::good);
  EXPECT_EQ(keys(R"({"alg":"RS256"})").check(token("PS256")), Signature::bad);
  UnverifiedJwt relabelled = token("RS256");
  relabelled.algorithm = JwtAlgorithm::es256;
  EXPECT_EQ(keys(R"({"alg":null})").check(relabelled), Signature::bad);
}

TEST_F(PeersTokens, UnfitKeysAreSkipped) {
  EXPECT_EQ(keys().size(), 3U) << "the fourth is for encryption";
  EXPECT_EQ(keys(R"({"key_ops":["encrypt"]})").size(), 0U);
  EXPECT_EQ(keys(R"({"kty":"oct"})").size(), 0U);
  EXPECT_EQ(keys(R"({"n":"AQAB"})").size(), 1U);
  EXPECT_EQ(keys(R"({"e":"AQ"})").size(), 1U);
  EXPECT_EQ(keys(R"({"y":")" + std::string(43, 'A') + "\"}").size(), 2U) << "off the curve";
  EXPECT_FALSE(KeySet::parse("{}"));
}

base::Result<OidcSettings> settings_from(const std::string& text) {
  const auto file = base::Section::parse(text, "holdfast.toml").value();
  OidcSettings settings = read_oidc_settings(file, "/data");
  return file.check().map([&] { return settings; });
}

TEST(OidcSettings, NamingATenantConfinesStaffToIt) {
  const std::string least = "[oidc]\nissuer = 'https://id.test/realms/a'\naudience = 'holdfast'\n";
  EXPECT_EQ(settings_from("").value().issuer, "");
  EXPECT_TRUE(settings_from(least).value().staff_see_all_tenants);
  EXPECT_FALSE(settings_from(least + "tenant = 'a'").value().staff_see_all_tenants);
  EXPECT_TRUE(
      settings_from(least + "tenant = 'a'\nstaff = 'platform'").value().staff_see_all_tenants);
  EXPECT_EQ(settings_from(least + "ca = 'ca.pem'").value().tls.ca, "/data/ca.pem");
  for (const char* bad : {"staff = 'all'", "tenant = 'A B'", "role_prefix = ''", "isuer = ''"}) {
    EXPECT_FALSE(settings_from(least + bad)) << bad;
  }
  EXPECT_FALSE(settings_from("[oidc]\nissuer = 'https://id.test'"));
}

TEST(OidcSettings, PlainHttpIsForLoopbackOnly) {
  for (const char* url : {"https://id.test", "https://id.test:8443/a?b", "http://localhost/a",
                          "http://127.0.0.1:9000/a", "http://[::1]/a", "http://[::1]:9000"}) {
    EXPECT_TRUE(check_provider_url(url)) << url;
  }
  for (const char* url : {"", "id.test", "http://id.test", "http://127.0.0.1.id.test", "https://",
                          "http://127.0.0.1:80@id.test/", "http://id.test#@127.0.0.1",
                          "https://ana@id.test", "file:///keys"}) {
    EXPECT_FALSE(check_provider_url(url)) << url;
  }
}

}  // namespace
}  // namespace admin_api::jwt_test
