#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <fstream>

#include "hsm/calculator.hpp"
#include "iso8583/tlv.hpp"
#include "tests/switch/live_switch.hpp"

// Keys, PIN blocks, CVVs and cryptograms are those of tests/hsm/data/vectors.jsonl wherever it has
// them. The calculator, which is held against the same file, makes the rest.
namespace test {
namespace {

namespace calculator = hsm::calculator;
using hsm::KeyUsage;
using testing::HasSubstr;

constexpr std::string_view usual_key = "0123456789ABCDEFFEDCBA9876543210";
constexpr std::string_view other_key = "FEDCBA98765432100123456789ABCDEF";
constexpr std::string_view third_key = "89ABCDEF0123456776543210FEDCBA98";
constexpr std::string_view fourth_key = "F039121BEC83D26B169BDCD5B22AAF8F";
constexpr std::string_view the_pin = "7682";
constexpr std::string_view vector_pin_block = "C456C822EEC1288A";
constexpr std::string_view vector_chip_data =
    "950580800480009F3704BBA2B6DD9F360207099F1A0208269F2608ECD31355AAF267769F03060000000000009F0206"
    "0000000053349F2701805F2A0208269A032606109C01009F100706010A03A063A782023C00";

std::string unhex(std::string_view hex) { return base::from_hex(hex).value_or("?"); }

std::string with_bit_changed(std::string bytes, std::size_t bit) {
  bytes.at(bit / 8) = static_cast<char>(bytes.at(bit / 8) ^ 1 << bit % 8);
  return bytes;
}

class Secured : public LiveSwitch {
 protected:
  void SetUp() override {
    LiveSwitch::SetUp();
    issuer.add_key("zone", KeyUsage::pin, usual_key);
    issuer.add_key("pvk", KeyUsage::pvk, usual_key);
    issuer.add_key("cvk", KeyUsage::cvk, usual_key);
    issuer.add_key("imk", KeyUsage::imk_ac, usual_key);
    amend_policy([](issuing::SecurityPolicy& policy) {
      policy.pin.pvk = "pvk";
      policy.cvk = "cvk";
      policy.imk_ac = "imk";
      policy.cryptogram = hsm::CryptogramScheme::visa_cvn10;
    });
    set_pin(the_pin);
  }

  void amend_policy(const std::function<void(issuing::SecurityPolicy&)>& change) {
    must(issuer.store->run([&](tables::Step& step) {
      issuing::Program program = issuer.issuing.programs.at(card.program);
      change(program.security);
      step.put(issuer.issuing.programs, program);
    }));
  }

  void set_pin(std::string_view pin) {
    const hsm::Secret<12> pvv(must(calculator::pvv(calculator::tdes(usual_key), 1, pan, pin)));
    const auto sealed = issuer.keys().seal_pin_reference({hsm::PinMethod::pvv, 1, pvv});
    must(issuer.store->run([&](tables::Step& step) {
      step.put(issuer.issuing.credentials,
               issuing::Credentials{.id = card.id, .pin = sealed, .psn = 2});
    }));
  }

  void set_expiry(issuing::Expiry expiry) {
    card.expiry = expiry;
    must(issuer.store->run([&](tables::Step& step) { step.put(issuer.issuing.cards, card); }));
  }

  IsoClient open(const std::string& settings = "", const std::string& dialect = "iso87-ascii") {
    running.reset();
    start(listening("dialect = '" + dialect + "'\npin_key = 'zone'\n" + settings));
    return IsoClient(port(), dialect);
  }

  Fields sale(const Fields& more = {}) {
    return with(with(purchase(pan, 100, ++stan), {{14, ""}}), more);
  }

  Fields with_pin(std::string_view pin, std::string_view key = usual_key) {
    return sale(
        {{52, must(calculator::pin_block(calculator::tdes(key), hsm::PinFormat::iso0, pin, pan))}});
  }

  /// GBP 53.34, billed as MZN 4000.00.
  Fields chip_and_pin(const Fields& more = {}) {
    return with(sale({{4, amount_field(5334)},
                      {49, "826"},
                      {6, amount_field(400'000)},
                      {51, "943"},
                      {22, "051"},
                      {52, unhex(vector_pin_block)},
                      {55, unhex(vector_chip_data)}}),
                more);
  }

  static Fields with_mac(const IsoClient& client, Fields fields, std::string_view key = other_key,
                         std::size_t on_wire = 16) {
    const int field = fields.rbegin()->first > 64 ? 128 : 64;
    fields[field] = std::string(8, '\0');
    const std::string bytes = client.pack(fields);
    fields[field] = must(calculator::mac(calculator::tdes(key), hsm::MacAlgorithm::retail,
                                         bytes.substr(0, bytes.size() - on_wire)));
    return fields;
  }

  issuing::CardEvent last_event() {
    issuing::CardEvent event;
    must(issuer.store->read([&](const tables::Reader& stored) {
      event = stored.at<issuing::CardEvent>(stored.at<issuing::CardActivity>(card.id).last_event);
    }));
    return event;
  }

  int stan = 0;
};

TEST_F(Secured, AChipAndPinPurchaseGetsTheArpcOfTheVectorsAndIsGoodOnce) {
  IsoClient client = open();
  const Fields request = chip_and_pin();
  const Fields reply = client.ask(request);
  EXPECT_EQ(reply.at(39), "00");
  EXPECT_EQ(base::to_hex(reply.at(55)), "910ABAB3ACDC21516B493030");
  EXPECT_FALSE(reply.contains(52));
  EXPECT_EQ(last_event().checks, (issuing::Checks{issuing::Check::passed, issuing::Check::passed}));

  EXPECT_EQ(client.ask(with(request, {{0, "0101"}})), reply);
  for (const std::size_t byte : {17U, 26U}) {  // In the counter, and in the cryptogram.
    const Fields same_key = with(request, {{55, with_bit_changed(request.at(55), byte * 8)}});
    EXPECT_EQ(client.ask(same_key).at(39), "94");
  }
  EXPECT_EQ(client.ask(request), reply);
  EXPECT_EQ(client.ask(chip_and_pin()).at(39), "82");
  EXPECT_EQ(last_event().answer.reason, issuing::Reason::counter_replayed);
  EXPECT_EQ(held(), 400'000);
}

TEST_F(Secured, EveryCryptogramOfTheVectorsGetsItsArpcWhetherApprovedOrDeclined) {
  std::map<std::string, boost::json::object> answers;
  std::vector<boost::json::object> requests;
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/hsm/data/vectors.jsonl");
  const auto text = [](const boost::json::object& line, std::string_view name) {
    return line.contains(name) ? std::string(line.at(name).as_string()) : "";
  };
  for (std::string line; std::getline(file, line);) {
    const auto vector = boost::json::parse(line).as_object();
    if (text(vector, "op").starts_with("arqc_")) requests.push_back(vector);
    if (vector.contains("imk") && vector.contains("arqc")) answers[text(vector, "arqc")] = vector;
  }
  ASSERT_EQ(requests.size(), 20);
  IsoClient client = open("[link.response_codes]\ninsufficient_funds = '05'");
  std::set<std::string> known{pan};
  std::set<std::string> keys;
  for (const auto& vector : requests) {
    const std::string number = text(vector, "pan");
    const std::string key = base::to_lower(text(vector, "imk"));
    if (known.insert(number).second) issuer.add_card(number, {balance, base::Currency::mzn});
    if (keys.insert(key).second) issuer.add_key(key, KeyUsage::imk_ac, key);
    amend_policy([&](issuing::SecurityPolicy& policy) {
      using enum hsm::CryptogramScheme;
      policy.imk_ac = std::string_view(key);
      for (const auto scheme : {visa_cvn10, visa_cvn18, mc_cvn10, mc_cvn14}) {
        if (text(vector, "op").ends_with(name_of(scheme))) policy.cryptogram = scheme;
      }
    });
    // The vectors' counters are in no order.
    must(issuer.store->run([&](tables::Step& step) {
      for (issuing::CardId id{1}; id.number <= known.size(); ++id.number) {
        if (const auto* row = issuer.issuing.activity.find(id)) {
          step.put(issuer.issuing.activity,
                   issuing::CardActivity{id, row->last_event, row->latest_sent});
        }
      }
    }));
    const auto& answer = answers.at(text(vector, "expect"));
    const std::string code = text(answer, "arc") + text(answer, "csu");
    const bool declines = code == "3035" || code == "0000" || code == "00000000";
    const auto& tags = vector.at("tags").as_object();
    const bool is_free = std::stoll(text(tags, "9F02")) == 0;
    const Fields reply =
        client.ask(sale({{2, number},
                         {4, text(tags, "9F02")},
                         {49, text(tags, "5F2A").substr(1)},
                         {6, is_free ? "" : amount_field(declines ? balance + 1 : 1)},
                         {51, "943"},
                         {23, "0" + text(vector, "psn")},
                         {55, unhex(text(vector, "de55"))}}));
    SCOPED_TRACE(text(vector, "op") + " " + number);
    EXPECT_EQ(reply.at(39), declines ? "05" : "00");
    EXPECT_EQ(base::to_hex(reply.at(55)).substr(4), text(answer, "expect") + code);
  }
}

TEST_F(Secured, AnyChangedBitOfThePinBlockOrOfWhatTheChipSignedDeclines) {
  IsoClient client = open();
  for (std::size_t bit = 0; bit < 64; ++bit) {
    const std::string block = with_bit_changed(unhex(vector_pin_block), bit);
    EXPECT_EQ(client.ask(sale({{52, block}})).at(39), "55") << bit;
    EXPECT_EQ(client.ask(with_pin(the_pin)).at(39), "00");
  }
  const std::int64_t before = held();
  const std::string data = unhex(vector_chip_data);
  for (const iso8583::Tag tag : {0x9F26U, 0x9F02U, 0x9F03U, 0x9F1AU, 0x95U, 0x5F2AU, 0x9AU, 0x9CU,
                                 0x9F37U, 0x82U, 0x9F36U}) {
    const std::string_view value = iso8583::find_tag(data, tag).value_or("");
    for (std::size_t bit = 0; bit < value.size() * 8; ++bit) {
      const auto start = static_cast<std::size_t>(value.data() - data.data());
      const Fields reply =
          client.ask(chip_and_pin({{55, with_bit_changed(data, start * 8 + bit)}}));
      EXPECT_EQ(reply.at(39), "82") << tag << " " << bit;
      EXPECT_FALSE(reply.contains(55));
    }
  }
  EXPECT_EQ(client.ask(chip_and_pin({{4, amount_field(5335)}})).at(39), "82");
  EXPECT_EQ(last_event().answer.reason, issuing::Reason::cryptogram_mismatch);
  EXPECT_EQ(held(), before);
}

TEST_F(Secured, AChipsOwnDeclineIsNoCryptogramToPayWith) {
  std::string data(vector_chip_data);
  data.replace(data.find("9F270180"), 8, "9F270100");
  EXPECT_EQ(open().ask(chip_and_pin({{55, unhex(data)}})).at(39), "82");
}

TEST_F(Secured, ParallelGuessesOnManyConnectionsGetThreeTriesInAll) {
  std::vector<IsoClient> clients;
  clients.push_back(open());
  while (clients.size() < 4) clients.emplace_back(port());
  for (int guess = 0; guess < 100; ++guess) {
    const Fields request = with_pin(fmt::format("{:04}", guess));
    clients[static_cast<std::size_t>(guess) % 4].send(request);
  }
  std::map<std::string, int> codes;
  for (std::size_t reply = 0; reply < 100; ++reply) ++codes[clients[reply % 4].receive().at(39)];
  EXPECT_EQ(codes, (std::map<std::string, int>{{"55", 3}, {"75", 97}}));
  EXPECT_EQ(clients[0].ask(with_pin(the_pin)).at(39), "75");
}

TEST_F(Secured, AReversalCannotOvertakeARequestThatIsAtTheDevice) {
  IsoClient client = open();
  const Fields request = with_pin(the_pin);
  client.send_bytes(client.frame(request) + client.frame(follow_up("0420", request, ++stan)));
  EXPECT_EQ(client.receive().at(39), "00");
  EXPECT_EQ(client.receive().at(0), "0430");
  EXPECT_EQ(last_event().answer.reason, issuing::Reason::reversed);
  EXPECT_EQ(held(), 0);
}

TEST_F(Secured, PinsComeUnderDukptOrWithoutTheCardsNumber) {
  issuer.add_key("bdk", KeyUsage::bdk, other_key);
  issuer.add_key("aes-bdk", KeyUsage::bdk, "FEDCBA9876543210F1F1F1F1F1F1F1F1", hsm::Algorithm::aes);
  start(listening("pin_key = 'bdk'\nprofile = { ksn = '48' }", "tdes") +
        listening("pin_key = 'aes-bdk'\npin_format = 'iso4'\n"
                  "profile = { ksn = '48', pin_block = '62' }",
                  "aes") +
        listening("pin_key = 'zone'\nprofile = { processor_id = '102' }", "named"));
  EXPECT_EQ(
      IsoClient(port("named")).ask(with(with_pin(the_pin), {{2, ""}, {102, "CARD-77"}})).at(39),
      "00");

  set_pin("4511");
  IsoClient tdes(port("tdes"));
  const auto under = [&](const char* ksn) {
    return tdes.ask(sale({{52, unhex("761DA10736758FCA")}, {48, ksn}})).at(39);
  };
  EXPECT_EQ(under("FFFF1ED7B51A8D1FF800"), "00");
  EXPECT_EQ(under("1ed7b51a8d1ff800"), "00");
  EXPECT_EQ(under("FFFF1ED7B51A8D1FF000"), "55");
  EXPECT_EQ(under(""), "30");
  EXPECT_EQ(under("123456789012345600000007"), "30");

  set_pin("1234");
  EXPECT_EQ(
      IsoClient(port("aes"))
          .ask(sale({{62, "4A8E6B8C7DBEE6CBA6DC774F0CB83396"}, {48, "123456789012345600000007"}}))
          .at(39),
      "00");
}

TEST_F(Secured, EachCvvIsGoodOnlyInItsOwnPlace) {
  IsoClient client = open("profile = { cvv2 = '59' }");
  const auto track = [&](const char* entry_mode, const std::string& rest) {
    return client.ask(sale({{22, entry_mode}, {35, pan + "=" + rest}})).at(39);
  };
  set_expiry(3010);
  EXPECT_EQ(track("901", "301020111234942000"), "00");
  EXPECT_EQ(track("901", "301020111234943000"), "82");
  EXPECT_EQ(track("901", "301010111234942000"), "82");  // It denies having a chip.
  EXPECT_EQ(track("051", "301020111234942000"), "82");
  EXPECT_EQ(client.ask(sale({{22, "901"}, {45, "B" + pan + "^HOLDER/A^301020111234942"}})).at(39),
            "00");

  // These vectors' dates are too near to wait for, so the calculator makes theirs.
  const auto made = [&](const char* service_code) {
    return must(calculator::cvv(calculator::tdes(usual_key), pan, "3010", service_code));
  };
  EXPECT_EQ(track("051", "301020111234" + made("999")), "00");
  EXPECT_EQ(track("901", "301099911234" + made("999")), "82");
  EXPECT_EQ(track("901", "301000011234" + made("000")), "82");
  const auto in_chip = [&](const std::string& cvv) {
    const std::string element = "5710" + pan + "D301020111234" + cvv;
    return client.ask(sale({{22, "051"}, {55, unhex(element)}})).at(39);
  };
  EXPECT_EQ(in_chip(made("999")), "00");
  EXPECT_EQ(in_chip("942"), "82");

  const auto watch = must(running->watch("processor"));
  const Fields reply = client.ask(sale({{22, "812"}, {59, made("000")}}));
  EXPECT_EQ(reply.at(39), "00");
  EXPECT_FALSE(reply.contains(59));
  const auto lines = watch->take().lines;
  ASSERT_FALSE(lines.empty());
  EXPECT_EQ(lines.front().rows.back().path + lines.front().rows.back().value, "59[hidden]");
  EXPECT_EQ(client.ask(sale({{59, "942"}})).at(39), "N7");
  EXPECT_EQ(client.ask(sale({{59, made("000") + "0"}})).at(39), "N7");
}

TEST_F(Secured, AProcessorsResultsStandInForOurKeys) {
  using enum issuing::Check;
  amend_policy([](issuing::SecurityPolicy& policy) { policy = {}; });
  IsoClient client = open(R"(
[link.profile.processor_checks]
pin = { field = "44[1]", passed = ["M"], failed = ["N"], absent = ["-"] }
cryptogram = { field = "44[2]", passed = ["2"], failed = ["1"], absent = ["-"] }
cvv = { field = "44[5]", passed = ["M"] }
authentication = { field = "44[3-4]", passed = ["05"], attempted = ["06"], absent = ["07"] })");
  const auto code = [&](const Fields& request) { return client.ask(request).at(39); };
  const Fields reply = client.ask(chip_and_pin({{44, "M2"}}));
  EXPECT_EQ(reply.at(39), "00");
  EXPECT_FALSE(reply.contains(55));
  EXPECT_EQ(last_event().checks, (issuing::Checks{passed_by_processor, passed_by_processor}));
  EXPECT_EQ(code(chip_and_pin({{44, "N2"}})), "55");
  EXPECT_EQ(code(chip_and_pin({{44, "M1"}})), "82");
  EXPECT_EQ(code(chip_and_pin({{44, "-2"}})), "63");
  EXPECT_EQ(code(chip_and_pin()), "63");
  EXPECT_EQ(code(sale({{44, "U-"}})), "63");
  EXPECT_EQ(code(sale({{44, "--07"}})), "00");
  EXPECT_EQ(code(sale({{44, "--07X"}})), "63");
  EXPECT_EQ(code(sale({{44, "--09"}})), "05");
  EXPECT_EQ(code(sale({{44, "--06"}})), "00");
  EXPECT_EQ(last_event().checks, issuing::Checks{.authentication = attempted_by_processor});
  EXPECT_EQ(code(chip_and_pin({{0, "0120"}, {44, "N1"}})), "00");
}

TEST_F(Secured, OneChangedBitUnderAMacIsRefusedAndLeavesNoTrace) {
  issuer.add_key("mac", KeyUsage::mac, other_key);
  for (const auto& [dialect, on_wire] : {std::pair{"iso87-ascii", 16U}, {"iso87-binary", 8U}}) {
    IsoClient client = open("mac = { key = 'mac' }", dialect);
    const auto code = [&, size = on_wire](const Fields& request) {
      const Fields reply = client.ask(request);
      EXPECT_EQ(reply, with_mac(client, with(reply, {{64, ""}, {128, ""}}), other_key, size));
      return reply.at(39);
    };
    const Fields request = with_mac(client, with_pin(the_pin), other_key, on_wire);
    const Fields undo =
        with_mac(client, follow_up("0420", with(request, {{64, ""}}), ++stan), other_key, on_wire);
    for (std::size_t bit = 0; bit < 64; bit += 7) {
      EXPECT_EQ(code(with(request, {{64, with_bit_changed(request.at(64), bit)}})), "63");
      EXPECT_EQ(code(with(request, {{52, with_bit_changed(request.at(52), bit)}})), "63");
    }
    EXPECT_EQ(code(with(request, {{4, amount_field(101)}})), "63");
    EXPECT_EQ(code(with(request, {{64, ""}})), "63");
    EXPECT_EQ(code(with(request, {{102, "after the MAC"}})), "63");
    EXPECT_EQ(held(), 0);
    EXPECT_EQ(code(request), "00");
    EXPECT_EQ(code(with(undo, {{11, "999999"}})), "63");
    EXPECT_EQ(held(), 100);
    EXPECT_EQ(code(undo), "00");
    EXPECT_EQ(held(), 0);
    EXPECT_EQ(code(network_request("201", ++stan)), "63");
    EXPECT_EQ(code(with_mac(client, network_request("201", ++stan), other_key, on_wire)), "00");
    EXPECT_EQ(client.ask(network_request("301", ++stan)).at(39), "00");
  }
}

TEST_F(Secured, WithoutItsMacKeyALinkAppliesNothingAndAsksForItAgain) {
  IsoClient client = open("mac = { key = 'mac' }");
  const Fields advice = with_mac(client, sale({{0, "0120"}}));
  EXPECT_EQ(client.ask(advice).at(39), "96");
  EXPECT_EQ(held(), 0);
  issuer.add_key("mac", KeyUsage::mac, other_key);
  EXPECT_EQ(client.ask(advice).at(39), "00");
  EXPECT_EQ(held(), 100);
}

TEST_F(Secured, APeerChangesItsKeysWhileMessagesUnderTheLastAreStillGood) {
  constexpr std::string_view kek = "89E88CF7931444F334BD7547FC3F380C";
  issuer.add_key("zmk", KeyUsage::kek, kek);
  IsoClient client = open("key_exchange = { kek = 'zmk', form = 'ecb' }");
  const auto offer = [&](std::string_view key, std::string_view checked_as) {
    const std::string value = must(calculator::ecb_encrypt(calculator::tdes(kek), unhex(key))) +
                              must(calculator::check_value(calculator::tdes(checked_as)));
    return client.ask(with(network_request("101", ++stan), {{48, base::to_hex(value)}})).at(39);
  };
  const auto pin_under = [&](std::string_view key) {
    return client.ask(with_pin(the_pin, key)).at(39);
  };
  EXPECT_EQ(offer(other_key, third_key), "63");
  EXPECT_THAT(last_error(), HasSubstr("check_value"));
  EXPECT_EQ(pin_under(other_key), "55");
  EXPECT_EQ(offer(other_key, other_key), "00");
  EXPECT_EQ(offer(other_key, other_key), "00");  // A repeat.
  EXPECT_EQ(pin_under(other_key), "00");
  EXPECT_EQ(pin_under(usual_key), "00");
  EXPECT_EQ(offer(third_key, third_key), "00");
  EXPECT_EQ(pin_under(usual_key), "55");
  EXPECT_EQ(offer(usual_key, usual_key), "63");  // An old exchange, played again.

  const Fields asking = network_request("161", ++stan);
  const std::string given = unhex(client.ask(asking).at(48));
  for (int copies = 0; copies < 2; ++copies) EXPECT_EQ(unhex(client.ask(asking).at(48)), given);
  const std::string key = base::to_hex(
      must(calculator::ecb_decrypt(calculator::tdes(kek), given.substr(0, given.size() - 3))));
  EXPECT_EQ(given.substr(given.size() - 3), must(calculator::check_value(calculator::tdes(key))));
  EXPECT_EQ(pin_under(key), "00");
  EXPECT_NE(unhex(client.ask(network_request("161", ++stan)).at(48)), given);
  EXPECT_EQ(client.ask(asking).at(39), "63");
  EXPECT_EQ(pin_under(key), "00");
}

TEST_F(Secured, AKeyBlockChangesTheMacKeyAndEachReplyUsesItsRequestsVersion) {
  issuer.add_key("zmk", KeyUsage::kek, fourth_key);
  issuer.add_key("mac", KeyUsage::mac, other_key);
  IsoClient client = open("mac = { key = 'mac' }\nkey_exchange = { kek = 'zmk', field = '125' }");
  const auto exchange = [&](const char* usage, char mode) {
    return with(network_request("101", ++stan),
                {{125, must(calculator::tr31_wrap(calculator::tdes(fourth_key),
                                                  calculator::tdes(third_key), usage, mode))}});
  };
  EXPECT_EQ(client.ask(exchange("M3", 'C')).at(39), "63");
  EXPECT_EQ(client.ask(with_mac(client, exchange("C0", 'C'))).at(39), "63");
  EXPECT_EQ(client.ask(with_mac(client, exchange("M3", 'G'))).at(39), "63");
  EXPECT_EQ(client.ask(with_mac(client, exchange("M6", 'C'))).at(39), "63");
  EXPECT_EQ(client.ask(with_mac(client, sale(), third_key)).at(39), "63");
  EXPECT_EQ(client.ask(with_mac(client, exchange("M3", 'C'))).at(39), "00");
  for (const std::string_view key : {other_key, third_key}) {
    const Fields reply = client.ask(with_mac(client, sale(), key));
    EXPECT_EQ(reply.at(39), "00");
    EXPECT_EQ(reply, with_mac(client, with(reply, {{64, ""}}), key));
  }
}

}  // namespace
}  // namespace test
