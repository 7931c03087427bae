#include "tests/admin-api/card_desk.hpp"

namespace admin_api {
namespace {

using Programs = CardDesk;

TEST_F(Programs, KeysAreNamedCheckedAndCleared) {
  node->issuer.add_key("imk", hsm::KeyUsage::imk_ac, second_key);
  EXPECT_EQ(configure(R"({"pvk":"cvk","cvk":"none","imk_ac":"imk"})").refusal(),
            "422 cvk:INVALID_VALUE pvk:INVALID_VALUE");
  EXPECT_EQ(get("/v1/programs/default")["/imk_ac"], "null");
  EXPECT_EQ(configure(R"({"imk_ac":"imk","cryptogram":"visa_cvn10","cvk":null})").status, 200);
  restart();
  const Answer program = get("/v1/programs/default");
  EXPECT_EQ(program["/pvk"], "pvk");
  EXPECT_EQ(program["/cvk"], "null");
  EXPECT_EQ(program["/imk_ac"], "imk");
  EXPECT_EQ(program["/cryptogram"], "visa_cvn10");
  EXPECT_EQ(configure(R"({"cryptogram":null})")["/cryptogram"], "null");
}

TEST_F(Programs, OnlyNewOnesAreStrict) {
  const Answer made = post(
      "/v1/programs", R"({"id":"gold","name":"Gold","cvk":"cvk","time_zone":"Africa/Maputo"})");
  EXPECT_EQ(made["/demands_card_proof"], "true");
  EXPECT_EQ(made["/max_counter_gap"], "1000");
  EXPECT_EQ(made["/time_zone"], "Africa/Maputo");
  EXPECT_EQ(made["/cvk"], "cvk");
  EXPECT_EQ(get("/v1/programs/default")["/demands_card_proof"], "false");
  EXPECT_EQ(get("/v1/programs/default")["/max_counter_gap"], "0");
}

TEST_F(Programs, BadSettingsAreRefused) {
  EXPECT_EQ(configure(R"({"time_zone":"Mars/Olympus","service_code":"999","pin_tries":0,
                          "ibm3624":{"pad":"G"},"bin_ranges":[{"prefix":"41111"}]})")
                .refusal(),
            "422 bin_ranges[0].prefix:INVALID_FORMAT ibm3624.pad:INVALID_FORMAT "
            "pin_tries:INVALID_VALUE service_code:INVALID_VALUE time_zone:INVALID_VALUE");
  const auto table = [&](std::string_view digits) {
    return configure(fmt::format(R"({{"ibm3624":{{"decimalization":"{}"}}}})", digits)).status;
  };
  EXPECT_EQ(table("0001000000000100"), 422);
  EXPECT_EQ(table("0123456012345601"), 422) << "seven different digits";
  EXPECT_EQ(table("0123456789000012"), 422) << "five zeros";
  EXPECT_EQ(table("0123456701234500"), 200);
}

TEST_F(Programs, ATenantChoosesNeitherKeysNorNumbers) {
  const std::string tenant = make_token("owner", "default");
  for (const auto& [field, value] : {std::pair{"cvk", R"("cvk")"},
                                     {"pvk", "null"},
                                     {"pin_key", R"("none")"},
                                     {"ibm3624", R"({"pan_length":4})"},
                                     {"bin_ranges", "[]"}}) {
    EXPECT_EQ(
        send(tenant, "PATCH", "/v1/programs/default", fmt::format(R"({{"{}":{}}})", field, value))
            .refusal(),
        fmt::format("403 {}:FORBIDDEN", field));
  }
  EXPECT_EQ(send(tenant, "POST", "/v1/programs", R"({"id":"p","name":"P","cvk":"cvk"})").status,
            403);
  EXPECT_EQ(send(tenant, "PATCH", "/v1/programs/default", R"({"pin_tries":5})")["/pin_tries"], "5");
}

TEST_F(Programs, ARangeBelongsToOneProgram) {
  EXPECT_EQ(post("/v1/programs",
                 R"({"id":"gold","name":"G","bin_ranges":[{"low":"411110","high":"41111150"}]})")
                .status,
            201);
  EXPECT_EQ(configure(R"({"bin_ranges":[{"prefix":"555555"},{"prefix":"41111150"}]})").refusal(),
            "409 bin_ranges[1]:CONFLICT");
  EXPECT_EQ(try_register("{}").refusal(), "422 pan:INVALID_VALUE");
  EXPECT_EQ(try_register(R"({"pan":"5555555555554444","program_id":"gold"})").status, 422);
  EXPECT_EQ(try_register(R"({"program_id":"gold"})").status, 201);
  EXPECT_EQ(try_register(R"({"pan":"5555555555554444"})").status, 201);

  EXPECT_EQ(send(owner, "PATCH", "/v1/programs/gold", R"({"bin_ranges":[]})").status, 200);
  EXPECT_EQ(configure(R"({"bin_ranges":[{"prefix":"41111150"}]})")["/bin_ranges"],
            R"([{"low":"41111150","high":"41111150","length":16}])");
}

}  // namespace
}  // namespace admin_api
