#include "tests/hsm/rig.hpp"

namespace hsm {
namespace {

std::string flipped(std::string bytes) {
  bytes.back() ^= 1;
  return bytes;
}

PinBlock block_under(KeyName key, std::string_view hex, std::string_view pin,
                     PinFormat format = PinFormat::iso0) {
  return {key, format,
          Secret<16>(got(calculator::pin_block(calculator::tdes(hex), format, pin, card_number)))};
}

TEST_P(BothBackEnds, PinBlocksOfTheVectors) {
  const PinScheme scheme{.pvk = add(KeyUsage::pvk, first_key), .method = PinMethod::ibm3624};
  std::size_t tried = 0;
  for (const Vector& vector : vectors()) {
    const std::string op = vector.text("op");
    if (!op.starts_with("pin_") && !op.ends_with("_pin")) continue;
    ++tried;
    const bool aes = op == "pin_iso4" || op == "dukpt_aes_pin";
    const bool dukpt = op.starts_with("dukpt");
    PinBlock block{
        .key = add(dukpt ? KeyUsage::bdk : KeyUsage::pin, vector.text(dukpt ? "bdk" : "key"),
                   aes ? Algorithm::aes : Algorithm::tdes),
        .bytes = Secret<16>(vector.bytes("block")),
        .ksn = std::string_view(vector.bytes("ksn"))};
    if (aes) block.format = PinFormat::iso4;
    if (op == "pin_iso1") block.format = PinFormat::iso1;
    if (op == "pin_iso3") block.format = PinFormat::iso3;
    use([&](Session& session) {
      const base::Pan card = pan(vector.text("pan"));
      const std::string pin = vector.text("expect");
      const auto reference = session.set_pin(ClearPin(pin.empty() ? "0000" : pin), card, scheme);
      EXPECT_EQ(session.verify_pin(block, card, scheme, got(reference)),
                pin.empty() ? Verdict::failed : Verdict::passed)
          << vector.line;
      EXPECT_EQ(session.set_pin(block, card, scheme).has_value(), !pin.empty()) << vector.line;
      block.bytes = Secret<16>(flipped(vector.bytes("block")));
      EXPECT_EQ(session.verify_pin(block, card, scheme, got(reference)), Verdict::failed);
    });
  }
  EXPECT_GT(tried, 30U);
}

TEST_P(BothBackEnds, PvvsAndOffsetsOfTheVectors) {
  for (const char* op : {"pvv", "ibm3624"}) {
    for (const Vector& vector : vectors(op)) {
      PinScheme scheme{.pvk = add(KeyUsage::pvk, vector.text("pvk"))};
      PinReference reference{.method = PinMethod::pvv, .digits = Secret<12>(vector.text("expect"))};
      if (vector.text("op") == "pvv") {
        reference.pvki = vector.small("pvki");
      } else {
        reference.method = PinMethod::ibm3624;
        scheme.ibm3624 = {std::string_view(vector.text("dec_table")), vector.small("pan_start"),
                          vector.small("pan_len"),
                          static_cast<std::uint8_t>(std::stoi(vector.text("pad"), nullptr, 16))};
      }
      const SealedPinReference sealed = keyring().seal_pin_reference(reference);
      EXPECT_NE(sealed, keyring().seal_pin_reference(reference));
      use([&](Session& session) {
        std::string pin = vector.text("pin");
        const base::Pan card = pan(vector.text("pan"));
        EXPECT_EQ(session.verify_pin(ClearPin(pin), card, scheme, sealed), Verdict::passed)
            << vector.line;
        EXPECT_EQ(session.verify_pin(ClearPin(pin), card, scheme, {}), Verdict::failed);
        pin[0] ^= 1;
        EXPECT_EQ(session.verify_pin(ClearPin(pin), card, scheme, sealed), Verdict::failed);
      });
    }
  }
}

TEST_P(BothBackEnds, CvvsOfTheVectors) {
  for (const char* op : {"cvv", "icvv"}) {
    for (const Vector& vector : vectors(op)) {
      const CvvInput input{add(KeyUsage::cvk, vector.text("cvk")), 0,
                           std::string_view(vector.text("expiry")),
                           std::string_view(vector.text("service_code"))};
      use([&](Session& session) {
        const base::Pan card = pan(vector.text("pan"));
        const std::string right = vector.text("expect");
        EXPECT_EQ(got(session.make_cvv(input, card)).reveal(), right);
        EXPECT_EQ(session.verify_cvv(input, card, Cvv(right)), Verdict::passed);
        EXPECT_EQ(session.verify_cvv(input, card, Cvv(flipped(right))), Verdict::failed);
        EXPECT_EQ(session.verify_cvv(input, card, Cvv()), Verdict::failed);
      });
    }
  }
}

TEST_P(BothBackEnds, MacsOfTheVectors) {
  for (const char* op : {"retail_mac", "aes_cmac"}) {
    for (const Vector& vector : vectors(op)) {
      const bool aes = vector.text("op") == "aes_cmac";
      MacScheme scheme{
          add(KeyUsage::mac, vector.text("key"), aes ? Algorithm::aes : Algorithm::tdes),
          MacAlgorithm::cmac};
      if (!aes)
        scheme.algorithm =
            vector.small("padding") == 1 ? MacAlgorithm::retail : MacAlgorithm::retail_padded;
      use([&](Session& session) {
        const std::string data = vector.bytes("data");
        const std::string mac = vector.bytes("expect");
        EXPECT_EQ(got(session.make_mac(scheme, 0, data)).view(), mac);
        EXPECT_EQ(session.verify_mac(scheme, data, mac).verdict, Verdict::passed);
        EXPECT_EQ(session.verify_mac(scheme, data, mac.substr(0, 4)).key_version, 1U);
        for (const std::string& wrong :
             {flipped(mac), mac.substr(0, 3), mac + "x", std::string()}) {
          EXPECT_EQ(session.verify_mac(scheme, data, wrong).verdict, Verdict::failed);
        }
      });
    }
  }
}

/// Tag 91, if the ARPC vector's code is one that an answer can give.
void expect_arpc(Session& session, const CryptogramInput& input, const Vector& arpc,
                 int& compared) {
  const std::string code = arpc.bytes("arc") + arpc.bytes("csu");
  const ChipAnswer answer{code == unhex("0012") || code == unhex("00800000"),
                          std::string_view(code)};
  const CryptogramVerdict found = session.verify_cryptogram(input, pan(arpc.text("pan")), answer);
  if (!found.authentication.view().ends_with(code)) return;
  EXPECT_EQ(found.authentication.view(), arpc.bytes("expect") + code) << arpc.line;
  ++compared;
}

TEST_P(BothBackEnds, CryptogramsOfTheVectors) {
  const auto answers = vectors("arpc_");
  std::map<CryptogramScheme, int> compared;
  for (const Vector& vector : vectors("arqc_")) {
    CryptogramInput input{add(KeyUsage::imk_ac, vector.text("imk")), vector.scheme(),
                          vector.small("psn"), vector.chip()};
    CryptogramInput forged = input;
    input.chip.take(0x9F26, vector.bytes("expect"));
    forged.chip.take(0x9F26, flipped(vector.bytes("expect")));
    use([&](Session& session) {
      const base::Pan card = pan(vector.text("pan"));
      EXPECT_EQ(session.verify_cryptogram(input, card, {}).verdict, Verdict::passed) << vector.line;
      EXPECT_EQ(session.verify_cryptogram(forged, card, {}).verdict, Verdict::failed);
      EXPECT_TRUE(session.verify_cryptogram(forged, card, {}).authentication.empty());
      for (const Vector& arpc : answers) {
        if (arpc.text("arqc") == vector.text("expect"))
          expect_arpc(session, input, arpc, compared[input.scheme]);
      }
    });
  }
  EXPECT_THAT(compared, testing::AllOf(testing::SizeIs(4),
                                       testing::Each(testing::Pair(testing::_, testing::Gt(0)))));
}

TEST_P(BothBackEnds, ATranslatedPinIsTheSamePin) {
  const KeyName from = add(KeyUsage::pin, first_key);
  const KeyName to = add(KeyUsage::pin, second_key, Algorithm::aes);
  use([&](Session& session) {
    const PinBlock block = block_under(from, first_key, "907153", PinFormat::iso3);
    const PinBlock moved = got(session.translate_pin(block, pan(), to, PinFormat::iso4));
    EXPECT_EQ(calculator::pin_of(calculator::aes(second_key), PinFormat::iso4, moved.bytes.reveal(),
                                 card_number),
              "907153");
    EXPECT_THAT(refusal(session.translate_pin(block, pan(), to, PinFormat::iso0)),
                testing::HasSubstr("no pin key"));
    EXPECT_THAT(refusal(session.translate_pin(block, pan(), from, PinFormat::iso1)),
                testing::HasSubstr("format 1"));
  });
}

TEST_P(BothBackEnds, EachVersionWorksUntilItIsRetired) {
  const PinScheme scheme{.pvk = add(KeyUsage::pvk, third_key)};
  const KeyName zone = add(KeyUsage::pin, first_key);
  SealedPinReference reference;
  const auto verdict = [&](const char* key) {
    Verdict found{};
    use([&](Session& session) {
      found = session.verify_pin(block_under(zone, key, "1234"), pan(), scheme, reference);
    });
    return found;
  };
  use([&](Session& session) { reference = got(session.set_pin(ClearPin("1234"), pan(), scheme)); });
  EXPECT_EQ(verdict(second_key), Verdict::failed);
  add(KeyUsage::pin, second_key, Algorithm::tdes, zone);
  add(KeyUsage::pvk, second_key, Algorithm::tdes, scheme.pvk);
  EXPECT_EQ(verdict(first_key), Verdict::passed);
  EXPECT_EQ(verdict(second_key), Verdict::passed);
  got(retire(zone, 1));
  EXPECT_EQ(verdict(first_key), Verdict::failed);
  restart();
  EXPECT_EQ(verdict(second_key), Verdict::passed);
  got(retire(scheme.pvk, 1));
  EXPECT_EQ(verdict(second_key), Verdict::no_key);
}

TEST_P(BothBackEnds, AKeyDoesOnlyItsOwnJob) {
  const KeyName zone = add(KeyUsage::pin, first_key);
  const SealedPinReference reference =
      keyring().seal_pin_reference({PinMethod::pvv, 1, Secret<12>("9926")});
  use([&](Session& session) {
    EXPECT_EQ(session.verify_pin(ClearPin("0653"), pan(), {.pvk = zone}, reference),
              Verdict::no_key);
    EXPECT_EQ(session.verify_cvv({zone, 0, "3010", "201"}, pan(), Cvv("942")), Verdict::no_key);
    EXPECT_EQ(session.verify_mac({zone}, "data", "12345678").verdict, Verdict::no_key);
    EXPECT_EQ(session.verify_cryptogram({zone}, pan(), {}).verdict, Verdict::no_key);
    EXPECT_THAT(refusal(session.sign(zone, 0, std::string(32, 'x'))),
                testing::HasSubstr("no signing key"));
    EXPECT_THAT(
        refusal(session.import_key(zone, KeyForm::ecb, unhex(first_key), KeyUsage::pin, "")),
        testing::HasSubstr("no kek key"));
  });
}

INSTANTIATE_TEST_SUITE_P(On, BothBackEnds, testing::Values(Backend::software, Backend::pkcs11),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace hsm
