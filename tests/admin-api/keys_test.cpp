#include <boost/json/serialize.hpp>

#include "hsm/calculator.hpp"
#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

class KeyRoutes : public LiveApi {
 protected:
  /// Its check value is 08D7B4.
  static constexpr const char* zone_key = "0123456789ABCDEFFEDCBA9876543210";
  static constexpr const char* kek = "FEDCBA98765432100123456789ABCDEF";

  Answer act(std::string_view name, std::string_view action, const JsonObject& body) {
    return post(fmt::format("/v1/keys/{}/{}", name, action), serialize(body));
  }
  Answer import(std::string_view name, std::string_view usage, const JsonArray& components) {
    return act(name, "import", {{"usage", usage}, {"components", components}});
  }
};

TEST_F(KeyRoutes, AKeyIsImportedRotatedAndRetired) {
  const Answer first =
      import("zone", "pin",
             {"1111 1111 1111 1111 2222 2222 2222 2222", "1032547698badcfedcfe98ba54761032"});
  EXPECT_EQ(first["/check_value"], "08D7B4");
  EXPECT_EQ(act("zone", "retire", {{"version", 1}}).refusal(), "409 version:CONFLICT");
  EXPECT_EQ(
      act("zone", "generate", {{"usage", "pin"}, {"algorithm", "aes"}, {"bits", 256}})["/version"],
      "2");
  EXPECT_THAT(get("/v1/keys/zone").each("state", "/versions"),
              testing::ElementsAre("in_use", "current"));
  EXPECT_EQ(act("zone", "retire", {{"version", 1}})["/versions/0/state"], "retired");
  EXPECT_EQ(import("zone", "pin", {zone_key}).status, 409);
  EXPECT_EQ(act("zone", "retire", {{"version", 2}, {"force", true}})["/version"], "null");
  EXPECT_EQ(act("chain", "generate", {{"usage", "signing"}})["/versions/0/public_key"].size(),
            130U);
  restart();
  EXPECT_THAT(get("/v1/keys").each("id"), testing::ElementsAre("chain", "zone"));
  EXPECT_THAT(get("/v1/audit").each("target_id"), testing::Contains("zone"));
}

TEST_F(KeyRoutes, AKeyBlockComesInAndGoesOutAcrossAMasterRotation) {
  using namespace hsm::calculator;
  import("kek", "kek", {kek});
  const std::string block = test::must(tr31_wrap(tdes(kek), tdes(zone_key), "P0", 'D'));
  EXPECT_EQ(
      act("zone", "import", {{"usage", "mac"}, {"kek", "kek"}, {"key_block", block}}).refusal(),
      "422 key_block:INVALID_FORMAT");
  EXPECT_EQ(act("zone", "import",
                {{"usage", "pin"}, {"kek", "kek"}, {"key_block", block}})["/versions/0/mode"],
            "inbound");
  const std::string before = get("/v1/master-key")["/key_id"];
  EXPECT_EQ(post("/v1/master-key/rotate")["/version"], "2");
  EXPECT_NE(get("/v1/master-key")["/key_id"], before);
  const std::string exported = act("zone", "export", {{"kek", "kek"}})["/key_block"];
  EXPECT_THAT(exported, testing::StartsWith("B0096P0TD00E0000"));
  EXPECT_EQ(test::must(tr31_unwrap(tdes(kek), exported)).bytes, tdes(zone_key).bytes);
  EXPECT_EQ(act("zone", "export", {{"kek", "zone"}}).status, 404);
  EXPECT_EQ(act("kek", "export", {{"kek", "kek"}}).refusal(), "422 kek:INVALID_VALUE");
  EXPECT_NE(get("/v1/status")["/hsm/calls"], "0");
}

TEST_F(KeyRoutes, BadInputIsNamedAndNothingIsStored) {
  EXPECT_EQ(import("zone", "pin", {zone_key, zone_key}).status, 422);
  EXPECT_EQ(import("zone", "pin", {zone_key, "0123"}).status, 422);
  EXPECT_EQ(import("zone", "pin", {}).status, 422);
  EXPECT_EQ(import("zone", "signing", {zone_key}).refusal(), "422 usage:INVALID_VALUE");
  EXPECT_EQ(import(base::to_lower(zone_key), "pin", {kek}).refusal(), "422 name:INVALID_VALUE");
  const Answer wrong =
      act("zone", "import",
          {{"usage", "pin"}, {"components", JsonArray{zone_key}}, {"check_value", "08D7B5"}});
  EXPECT_EQ(wrong.refusal(), "422 check_value:INVALID_VALUE");
  EXPECT_THAT(wrong.body, testing::Not(testing::HasSubstr(zone_key)));
  EXPECT_THAT(get("/v1/keys").each("id"), testing::IsEmpty());
}

}  // namespace
}  // namespace admin_api
