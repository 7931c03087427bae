#include <future>

#include "hsm/calculator.hpp"
#include "tests/admin-api/card_desk.hpp"

namespace admin_api {
namespace {

class CardPins : public CardDesk {
 protected:
  Answer set(std::string_view body) { return send(owner, "PUT", card + "/pin", body); }
  Answer change(std::string_view current, std::string_view next = "8305") {
    return post(card + "/pin/change",
                serialize(JsonObject{{"current_pin", current}, {"pin", next}}));
  }

  std::string card = registered();
};

TEST_F(CardPins, APinKeepsTheMethodThatItWasSetWith) {
  EXPECT_EQ(get(card)["/pin"], R"({"is_set":false,"tries_left":3,"is_blocked":false})");
  EXPECT_EQ(change("0653").status, 409);
  EXPECT_EQ(set(R"({"pin":"0653"})")["/pin/is_set"], "true");
  configure(R"({"pin_method":"ibm3624"})");
  EXPECT_EQ(change("065399", "698012").status, 200) << "a PVV covers four digits";
  EXPECT_EQ(change("698099").status, 422);
  EXPECT_EQ(change("698012").status, 200);
  EXPECT_EQ(set(R"({"pin":"123"})").refusal(), "422 pin:INVALID_FORMAT");
  configure(R"({"pvk":null})");
  EXPECT_EQ(set(R"({"pin":"0653"})").status, 409);
}

TEST_F(CardPins, ALoadedPvvOrOffsetChecksThePin) {
  send(owner, "PATCH", card + "/credentials", R"({"pvv":"1225"})");
  EXPECT_EQ(change("0198").status, 200);
  send(owner, "PATCH", card + "/credentials", R"({"offset":"0051"})");
  EXPECT_EQ(change("6980").status, 200);

  card = registered(R"({"pan":"5555555555554444","pvv":"8065","pvki":"2","pvk_version":2})");
  EXPECT_EQ(change("7933").status, 409) << "the key has not come yet";
  node->issuer.add_key("pvk", hsm::KeyUsage::pvk, second_key);
  EXPECT_EQ(change("7933").status, 200);
}

TEST_F(CardPins, ABlockIsOpenedWithAKeyThatTheCallerMayUse) {
  const char* const named = R"({"pin_block":{"value":"C456C822EEC1288A","key":"zone"}})";
  const char* const unnamed = R"({"pin_block":{"value":"2efdb9a35646f965","format":"iso3"}})";
  const std::string app = make_token("cardholder_app", "default");
  EXPECT_EQ(send(app, "PUT", card + "/pin", named).refusal(), "403 pin_block.key:FORBIDDEN");
  EXPECT_EQ(set(unnamed).refusal(), "422 pin_block.key:REQUIRED");
  EXPECT_EQ(set(named).status, 200);
  EXPECT_EQ(change("7682").status, 200);
  configure(R"({"pin_key":"zone"})");
  EXPECT_EQ(send(app, "PUT", card + "/pin", unnamed).status, 200);
  EXPECT_EQ(change("9823").status, 200);
  EXPECT_EQ(set(R"({"pin_block":{"value":"4A50C31F6FAF569E"}})").refusal(),
            "422 pin_block:INVALID_VALUE");
}

TEST_F(CardPins, WrongTriesSurviveARestartAndThenBlock) {
  set(R"({"pin":"0653"})");
  EXPECT_EQ(change("0654").refusal(), "422 current_pin:WRONG_PIN");
  EXPECT_EQ(get("/v1/audit")["/data/0/outcome"], "refused");
  EXPECT_EQ(change("0653", "0653")["/pin/tries_left"], "3");
  change("0654");
  change("0654");
  restart();
  EXPECT_EQ(get(card)["/pin/tries_left"], "1");
  change("0654");
  EXPECT_EQ(change("0653").refusal(), "409 current_pin:PIN_BLOCKED");
  EXPECT_EQ(get(card)["/pin/is_blocked"], "true");
  EXPECT_EQ(post(card + "/pin/unblock")["/pin/tries_left"], "3");
  EXPECT_EQ(change("0653").status, 200);
  post(card + "/close");
  EXPECT_EQ(change("8305").refusal(), "409 status:CONFLICT");
}

TEST_F(CardPins, OfManyTriesAtOnceOnlyThreeAreAnswered) {
  set(R"({"pin":"0653"})");
  std::vector<std::future<int>> tries(12);
  for (auto& one : tries)
    one = std::async(std::launch::async, [&] { return change("0654").status; });
  std::map<int, int> statuses;
  for (auto& one : tries) ++statuses[one.get()];
  EXPECT_EQ(statuses, (std::map<int, int>{{422, 3}, {409, 9}}));
}

TEST_F(CardPins, WeakPinsAreRefusedOnlyIfTheProgramAsks) {
  EXPECT_EQ(set(R"({"pin":"1234"})").status, 200);
  namespace calculator = hsm::calculator;
  const std::string block = base::to_hex(test::must(calculator::pin_block(
      calculator::tdes(first_key), hsm::PinFormat::iso0, "987654", test_pan)));
  for (const char* method : {"pvv", "ibm3624"}) {
    configure(serialize(
        JsonObject{{"refuses_weak_pins", true}, {"pin_method", method}, {"pin_key", "zone"}}));
    EXPECT_EQ(set(R"({"pin":"1234"})").refusal(), "422 pin:INVALID_VALUE");
    EXPECT_EQ(set(R"({"pin":"000000"})").refusal(), "422 pin:INVALID_VALUE");
    EXPECT_EQ(set(fmt::format(R"({{"pin_block":{{"value":"{}"}}}})", block)).refusal(),
              "422 pin_block:INVALID_VALUE");
    EXPECT_EQ(set(R"({"pin":"0653"})").status, 200);
    EXPECT_EQ(change("0653", "1111").body, change("0654", "1111").body);
    EXPECT_EQ(get(card)["/pin/tries_left"], "3");
  }
}

}  // namespace
}  // namespace admin_api
