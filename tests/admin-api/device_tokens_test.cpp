#include "hsm/calculator.hpp"
#include "tests/admin-api/card_desk.hpp"

namespace admin_api {
namespace {

class DeviceTokens : public CardDesk {
 protected:
  static constexpr const char* token_number = "4012888888881881";

  Answer ask(std::string_view more = "{}") {
    return post("/v1/device-tokens", merged({{"pan", test_pan},
                                             {"expiry", "9512"},
                                             {"cvv2", cvv2},
                                             {"provider", "apple_pay"},
                                             {"entry", "typed"},
                                             {"recommendation", "approve"},
                                             {"device_score", 4},
                                             {"device_name", "Kitchen phone"},
                                             {"reference", fmt::format("DNITHE{}", ++asked_)}},
                                            more));
  }
  std::string verdict(std::string_view more = "{}") {
    const Answer answer = ask(more);
    return answer["/decision"] + " " + answer["/reasons"];
  }
  static std::string token_of(const Answer& answer) {
    return "/v1/device-tokens/" + answer["/device_token/id"];
  }
  Answer activate(const std::string& token, std::string_view number = token_number) {
    return post(token + "/activate", serialize(JsonObject{{"number", number}, {"expiry", "9612"}}));
  }
  std::string active_token() {
    std::string token = token_of(ask());
    EXPECT_EQ(activate(token)["/status"], "active");
    return token;
  }
  Answer verify(const std::string& token, std::string_view code) {
    return post(token + "/verify", serialize(JsonObject{{"code", code}}));
  }
  static std::string other_than(std::string digits) {
    digits[0] = digits[0] == '0' ? '1' : '0';
    return digits;
  }

  std::string card = registered();
  std::string cvv2 =
      test::must(hsm::calculator::cvv(hsm::calculator::tdes(first_key), test_pan, "9512", "000"));

 private:
  int asked_ = 0;
};

TEST_F(DeviceTokens, AnApprovedTokenGetsItsNumberOnce) {
  const Answer asked = ask(R"({"reference":"DNITHE-first"})");
  EXPECT_EQ(asked["/decision"], "approve");
  EXPECT_EQ(asked["/device_token/status"], "pending");
  const std::string token = token_of(asked);
  EXPECT_EQ(token_of(ask(R"({"reference":"DNITHE-first"})")), token);
  const Answer active = activate(token);
  EXPECT_EQ(active["/masked_number"], "401288******1881");
  EXPECT_EQ(activate(token).body, active.body);
  EXPECT_EQ(activate(token, second_pan).refusal(), "409 number:CONFLICT");
  restart();
  EXPECT_EQ(post("/v1/device-tokens/find", R"({"reference":"DNITHE-first"})").body, active.body);
  EXPECT_EQ(get(card + "/device-tokens").each("id"), Texts{active["/id"]});
  for (const char* secret : {token_number, "DNITHE-first", "Kitchen"})
    EXPECT_FALSE(is_stored(secret));
}

TEST_F(DeviceTokens, NoNumberIsBothACardsAndATokens) {
  registered(R"({"pan":"378282246310005","processor_id":"4012345678909"})");
  const std::string token = token_of(ask());
  EXPECT_EQ(activate(token, test_pan).refusal(), "409 number:CONFLICT");
  EXPECT_EQ(activate(token, "4012345678909").refusal(), "409 number:CONFLICT");
  EXPECT_EQ(activate(token, "4222222222222").status, 200);
  post(token + "/delete");
  EXPECT_EQ(activate(token_of(ask()), "4222222222222").refusal(), "409 number:CONFLICT");
  EXPECT_EQ(try_register(R"({"pan":"4222222222222"})").refusal(), "409 pan:CONFLICT");
  EXPECT_EQ(try_register(R"({"pan":"5555555555554444","processor_id":"4222222222222"})").refusal(),
            "409 processor_id:CONFLICT");
}

TEST_F(DeviceTokens, ACodeApprovesUntilItExpiresOrIsReplaced) {
  const char* const request = R"({"recommendation":"otp","reference":"r"})";
  const Answer first = ask(request);
  const std::string token = token_of(first);
  EXPECT_EQ(first["/otp/phone"], "***567");
  EXPECT_EQ(first["/otp/email"], "a***@example.com");
  EXPECT_FALSE(is_stored(first["/otp/code"]));
  EXPECT_EQ(activate(token).refusal(), "409 status:CONFLICT");
  pass(std::chrono::minutes(10));
  EXPECT_EQ(verify(token, first["/otp/code"]).refusal(), "409 code:CONFLICT");

  const Answer again = ask(R"({"reference":"r"})");
  EXPECT_EQ(again["/decision"], "otp");
  EXPECT_EQ(verify(token, again["/otp/code"])["/is_approved"], "true");
  EXPECT_EQ(verify(token, again["/otp/code"]).status, 200);
  EXPECT_EQ(verify(token, other_than(again["/otp/code"])).status, 409);
  EXPECT_EQ(activate(token)["/status"], "active");
  EXPECT_EQ(post(token_of(ask(R"({"device_score":2})")) + "/confirm")["/is_approved"], "true");
}

TEST_F(DeviceTokens, ANewCodeBringsNoNewTries) {
  std::string token;
  std::string code;
  for (int i = 0; i < 3; ++i) {
    const Answer asked = ask(R"({"recommendation":"otp","reference":"r"})");
    token = token_of(asked);
    code = asked["/otp/code"];
    EXPECT_EQ(verify(token, other_than(code)).refusal(), "422 code:WRONG_CODE");
    restart();
  }
  EXPECT_EQ(verify(token, code).status, 409);
  EXPECT_EQ(get(token)["/status"], "deleted");
  EXPECT_EQ(ask(R"({"reference":"r"})").refusal(), "409 reference:CONFLICT");
}

TEST_F(DeviceTokens, WrongDetailsAreCountedAndThenNotAnswered) {
  configure(R"({"provisioning":{"max_wrong_details":2}})");
  const std::string wrong_cvv2 = serialize(JsonObject{{"cvv2", other_than(cvv2)}});
  EXPECT_EQ(verdict(R"({"pan":"5555555555554444"})"), R"(decline ["unknown_card"])");
  EXPECT_EQ(verdict(R"({"cvv2":null,"expiry":"9511"})"), R"(decline ["cvv2_missing"])");
  EXPECT_EQ(verdict(wrong_cvv2), R"(decline ["wrong_details"])");
  EXPECT_EQ(verdict(R"({"cvv2":null,"entry":"on_file","expiry":"9511"})"),
            R"(decline ["wrong_details"])");
  pass(std::chrono::days(2));
  EXPECT_EQ(verdict(), R"(decline ["too_many_wrong_details"])");
  EXPECT_EQ(verdict(wrong_cvv2), verdict());
  post(card + "/reset-provisioning");
  EXPECT_EQ(verdict(), "approve []");
  configure(R"({"cvk":null})");
  EXPECT_EQ(verdict(), R"(decline ["cvv2_not_checked"])");
}

TEST_F(DeviceTokens, AttemptsAndTokensAreCapped) {
  configure(R"({"provisioning":{"max_tokens":2,"max_attempts":3}})");
  active_token();
  const std::string abandoned = token_of(ask());
  EXPECT_EQ(verdict(), R"(decline ["too_many_tokens"])");
  EXPECT_EQ(verdict(), R"(decline ["too_many_attempts","too_many_tokens"])");
  pass(std::chrono::days(1));
  EXPECT_EQ(verdict(), "approve []");
  EXPECT_EQ(get(abandoned)["/status"], "deleted");
}

TEST_F(DeviceTokens, ATokenFollowsItsCardButKeepsItsOwnSuspension) {
  const std::string token = active_token();
  const std::string pending = token_of(ask());
  const auto after = [&](const std::string& action) {
    EXPECT_EQ(post(action).status, 200) << action;
    return get(token)["/status"];
  };
  EXPECT_EQ(after(card + "/freeze"), "suspended");
  EXPECT_EQ(verdict(), R"(decline ["card_not_active"])");
  EXPECT_EQ(after(token + "/resume"), "suspended");
  EXPECT_EQ(after(card + "/unfreeze"), "active");
  EXPECT_EQ(after(token + "/suspend"), "suspended");
  EXPECT_EQ(after(card + "/freeze"), "suspended");
  EXPECT_EQ(after(card + "/unfreeze"), "suspended");
  EXPECT_EQ(activate(token)["/status"], "suspended");
  EXPECT_EQ(after(token + "/resume"), "active");
  EXPECT_EQ(after(card + "/report-lost"), "suspended");
  EXPECT_EQ(get(pending)["/status"], "deleted");
  EXPECT_EQ(after(card + "/close"), "deleted");
  EXPECT_EQ(after(token + "/delete"), "deleted");
  EXPECT_EQ(post(token + "/resume").status, 409);
}

TEST_F(DeviceTokens, TokensMoveToAReplacementAndAfterATheftNeedResuming) {
  const std::string token = active_token();
  add_range();
  post(card + "/report-lost");
  const Answer second = post(card + "/replace", R"({"reason":"lost"})");
  EXPECT_EQ(get(token)["/card_id"], second["/id"]);
  EXPECT_EQ(get(token)["/status"], "suspended");
  post(path_of(second) + "/activate");
  EXPECT_EQ(get(token)["/status"], "active");
  EXPECT_EQ(get(card + "/device-tokens")["/data"], "[]");

  const std::string third =
      path_of(post(path_of(second) + "/replace", R"({"reason":"compromised"})"));
  post(third + "/activate");
  EXPECT_EQ(get(third + "/device-tokens").each("status"), Texts{"suspended"});
  EXPECT_EQ(show(row_of<issuing::DeviceToken>(token).previous_card), second["/id"]);
  EXPECT_EQ(post(token + "/resume")["/status"], "active");
}

TEST_F(DeviceTokens, ARenewedCardHasTwoExpiriesUntilTheOldOnePasses) {
  post(card + "/renew", "{}");
  EXPECT_EQ(verdict(), "approve []");
  pass(std::chrono::years(6));
  EXPECT_EQ(verdict(), R"(decline ["wrong_details"])");
  EXPECT_EQ(
      verdict(serialize(JsonObject{{"expiry", "9812"}, {"cvv2", post(card + "/reveal")["/cvv2"]}})),
      "approve []");
}

TEST_F(DeviceTokens, AnotherTenantsCardIsUnknown) {
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  owner = make_token("owner", "other");
  EXPECT_EQ(verdict(), R"(decline ["unknown_card"])");
}

}  // namespace
}  // namespace admin_api
