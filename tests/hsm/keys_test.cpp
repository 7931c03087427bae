#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include <thread>

#include "tests/hsm/rig.hpp"

namespace hsm {
namespace {

using testing::HasSubstr;

bool openssl_accepts(const std::string& public_key, const std::string& digest,
                     const std::string& signature) {
  const auto raw = [](const std::string& bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
  };
  const std::string info = unhex("3056301006072A8648CE3D020106052B8104000A034200") + public_key;
  const unsigned char* next = raw(info);
  EVP_PKEY* const key = d2i_PUBKEY(nullptr, &next, static_cast<long>(info.size()));
  ECDSA_SIG* const parts = ECDSA_SIG_new();
  ECDSA_SIG_set0(parts, BN_bin2bn(raw(signature), 32, nullptr),
                 BN_bin2bn(raw(signature) + 32, 32, nullptr));
  unsigned char* der = nullptr;
  const auto size = static_cast<std::size_t>(i2d_ECDSA_SIG(parts, &der));
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new(key, nullptr);
  const bool good = EVP_PKEY_verify_init(context) == 1 &&
                    EVP_PKEY_verify(context, der, size, raw(digest), digest.size()) == 1;
  EVP_PKEY_CTX_free(context);
  OPENSSL_free(der);
  ECDSA_SIG_free(parts);
  EVP_PKEY_free(key);
  return good;
}

void expect_signatures(Session& session, const std::string& public_key) {
  const std::string half_order =
      unhex("7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF5D576E7357A4501DDFE92F46681B20A0");
  for (char fill = 'a'; fill < 'q'; ++fill) {
    const std::string signature = got(session.sign("chain", 0, std::string(32, fill)));
    EXPECT_TRUE(openssl_accepts(public_key, std::string(32, fill), signature));
    EXPECT_FALSE(openssl_accepts(public_key, std::string(32, 'z'), signature));
    EXPECT_LE(signature.substr(32), half_order);
  }
}

/// The CVV vector under `first_key`.
void expect_cvv(Session& session, KeyName cvk) {
  EXPECT_EQ(session.verify_cvv({cvk, 0, "3010", "201"}, pan(), Cvv("942")), Verdict::passed);
}

TEST_P(BothBackEnds, CheckValuesOfTheVectors) {
  for (const Vector& vector : vectors("kcv_")) {
    const auto algorithm = vector.text("op") == "kcv_aes" ? Algorithm::aes : Algorithm::tdes;
    EXPECT_EQ(got(wrap(KeyUsage::pin, vector.text("key"), algorithm)).check_value,
              vector.bytes("expect"));
  }
}

TEST_P(BothBackEnds, KeyBlocksOfTheVectors) {
  const std::map<char, KeyUsage> usages{{'P', KeyUsage::pin}, {'B', KeyUsage::bdk},
                                        {'V', KeyUsage::pvk}, {'C', KeyUsage::cvk},
                                        {'M', KeyUsage::mac}, {'E', KeyUsage::imk_ac}};
  for (const Vector& vector : vectors("tr31_")) {
    SCOPED_TRACE(vector.line);
    const std::string block = vector.text("block");
    const calculator::ClearKey clear_kek{vector.bytes("kbpk"),
                                         block[0] == 'D' ? Algorithm::aes : Algorithm::tdes};
    const KeyName kek = add(KeyUsage::kek, vector.text("kbpk"), clear_kek.algorithm);
    use([&](Session& session) {
      EXPECT_FALSE(session.import_key(kek, KeyForm::tr31, block, KeyUsage::kek, ""));
      const auto key = session.import_key(kek, KeyForm::tr31, block, usages.at(block[5]), "");
      ASSERT_EQ(key.has_value(), !vector.text("expect").empty()) << refusal(key);
      if (!key) return;
      EXPECT_EQ(key->check_value,
                got(calculator::check_value({vector.bytes("expect"), key->algorithm})));
      const auto again = session.export_key(kek, KeyForm::tr31, *key);
      ASSERT_EQ(refusal(again), block[11] == 'N' ? "the key is not exportable" : "none");
      if (!again) return;
      EXPECT_EQ(again->substr(5, 4), block.substr(5, 4));
      EXPECT_EQ(got(calculator::tr31_unwrap(clear_kek, *again)).bytes, vector.bytes("expect"));
    });
  }
}

TEST_P(BothBackEnds, ABareKeyGoesOutAndComesIn) {
  const KeyName kek = add(KeyUsage::kek, second_key);
  const std::string sent =
      got(calculator::ecb_encrypt(calculator::tdes(second_key), unhex(first_key)));
  add(KeyUsage::kek, third_key, Algorithm::tdes, kek);
  use([&](Session& session) {
    EXPECT_THAT(
        refusal(session.import_key(kek, KeyForm::ecb, sent, KeyUsage::pin, unhex("08D7B5"))),
        HasSubstr("check_value"));
    EXPECT_FALSE(session.import_key(kek, KeyForm::ecb, sent + "x", KeyUsage::pin, ""));
    const auto key = got(session.import_key(kek, KeyForm::ecb, sent, KeyUsage::pin, unhex("08D7")));
    EXPECT_EQ(calculator::ecb_decrypt(calculator::tdes(third_key),
                                      got(session.export_key(kek, KeyForm::ecb, key))),
              unhex(first_key));
  });
}

TEST_P(BothBackEnds, SignaturesVerifyAndHaveALowS) {
  const WrappedKey key = generate(KeyUsage::signing, Algorithm::secp256k1);
  got(keep("chain", key));
  restart();
  const KeyName kek = add(KeyUsage::kek, first_key, Algorithm::aes);
  use([&](Session& session) {
    expect_signatures(session, key.public_key);
    EXPECT_THAT(refusal(session.sign("chain", 0, "short")), HasSubstr("32 bytes"));
    EXPECT_THAT(refusal(session.export_key(kek, KeyForm::tr31, key)), HasSubstr("not exportable"));
    got(session.destroy_key(key));
    EXPECT_EQ(session.sign("chain", 0, std::string(32, 'a')).has_value(),
              GetParam() == Backend::software);
  });
}

TEST_P(BothBackEnds, NoKeyIsLostWhileTheMasterKeyRotates) {
  const KeyName cvk = add(KeyUsage::cvk, first_key);
  const Sealed sealed = keyring().seal("holder", "a name");
  const WrappedKey early = generate(KeyUsage::mac);
  std::atomic<bool> rotated = false;
  std::vector<KeyName> names;
  std::thread importer([&] {
    while (names.size() < 200 && (!rotated || names.empty())) {
      const KeyName name("mac-" + std::to_string(names.size()));
      if (keep(name, generate(KeyUsage::mac, Algorithm::aes))) names.push_back(name);
      use([&](Session& session) { expect_cvv(session, cvk); });
    }
  });
  for (std::uint32_t version = 2; version < 5; ++version)
    EXPECT_EQ(rotate().value_or(MasterRecord()).version, version);
  rotated = true;
  importer.join();
  EXPECT_THAT(refusal(keep("late", early)), HasSubstr("send the key again"));
  restart();
  EXPECT_EQ(keyring().unseal("holder", sealed), "a name");
  use([&](Session& session) {
    for (const KeyName name : names)
      EXPECT_EQ(refusal(session.make_mac({name, MacAlgorithm::cmac}, 0, "")), "none");
  });
}

class InSoftware : public Rig {
 protected:
  void SetUp() override { create(Backend::software); }
};

TEST_F(InSoftware, ARestartFindsTheKeyWhereverARotationStopped) {
  const KeyName cvk = add(KeyUsage::cvk, first_key);
  const auto id_in = [](const std::filesystem::path& file) {
    return base::to_hex(got(MasterKey::load(file)).id().view());
  };
  const auto file = settings.key_file;
  const auto old_file = folder / ("master.key." + id_in(file) + ".old");
  const std::string id = base::to_hex(got(rotate()).key.view());
  EXPECT_EQ(id_in(file), id);
  for (const bool old_set_aside : {false, true}) {
    rename(file, folder / ("master.key." + id + ".new"));
    if (!old_set_aside) rename(old_file, file);
    restart();
    EXPECT_EQ(id_in(file), id);
    EXPECT_TRUE(exists(old_file));
    use([&](Session& session) { expect_cvv(session, cvk); });
  }
  got(MasterKey::create(folder / "master.key.draft"));
  got(MasterKey::create(folder / "master.key.0000000000000000.new"));
  restart();
  EXPECT_EQ(id_in(file), id);
  EXPECT_EQ(got(rotate()).version, 3U);
  rename(old_file, file);
  EXPECT_THAT([&] { restart(); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("not the one")));
}

TEST_F(InSoftware, TheKeysMoveToATokenAndBack) {
  const KeyName cvk = add(KeyUsage::cvk, first_key);
  const WrappedKey signer = generate(KeyUsage::signing, Algorithm::secp256k1);
  got(keep("chain", signer));
  make_token();
  restart();
  EXPECT_EQ(device().batch_size(), 128U);
  EXPECT_EQ(got(rotate()).backend, Backend::pkcs11);
  EXPECT_EQ(device().batch_size(), 1U);
  EXPECT_FALSE(exists(settings.key_file));
  got(rotate());
  settings.backend = Backend::software;
  restart();
  use([&](Session& session) { expect_signatures(session, signer.public_key); });
  EXPECT_THAT(refusal(rotate()), HasSubstr("cannot leave the token"));
  got(retire("chain", 1, true));
  got(rotate());
  settings.module.clear();
  restart();
  use([&](Session& session) { expect_cvv(session, cvk); });
}

TEST_F(InSoftware, WeakAndUnfitKeysAreRefused) {
  for (const char* weak : {"00000000000000000000000000000000", "0123456789ABCDEF0123456789ABCDEF",
                           "0123456789ABCDEF0022446688AACCEE", "0123456789ABCDEFFEFEFEFEFEFEFEFE",
                           "0123456789ABCDEFFEDCBA9876543210FEDCBA9876543210"}) {
    EXPECT_THAT(refusal(wrap(KeyUsage::pin, weak)), HasSubstr("weak")) << weak;
  }
  EXPECT_THAT(refusal(wrap(KeyUsage::pin, std::string(64, '0'), Algorithm::aes)),
              HasSubstr("weak"));
  EXPECT_THAT(refusal(wrap(KeyUsage::pin, "0123456789ABCDEF")), HasSubstr("16 or 24"));
  EXPECT_THAT(refusal(wrap(KeyUsage::pvk, first_key, Algorithm::aes)), HasSubstr("cannot be aes"));
}

TEST_F(InSoftware, AnExchangedValueHasOneUsageHoweverItIsWritten) {
  got(keep("zone", got(wrap(KeyUsage::pin, first_key))));
  for (const char* same : {first_key, "0023456789ABCDEFFEDCBA9876543211",
                           "0123456789ABCDEFFEDCBA98765432100123456789ABCDEF"}) {
    EXPECT_THAT(refusal(keep("mac", got(wrap(KeyUsage::mac, same)), Rotation::keep_previous)),
                HasSubstr("one usage"));
    EXPECT_EQ(got(keep("zone", got(wrap(KeyUsage::pin, same)))).revision, 1U);
  }
  EXPECT_THAT(refusal(keep("zone", generate(KeyUsage::mac))), HasSubstr("belongs to a pin key"));
  EXPECT_EQ(refusal(keep("other-zone", got(wrap(KeyUsage::pin, first_key)))), "none");
}

TEST_F(InSoftware, AKeyBlocksLimitsHold) {
  const KeyName kek = add(KeyUsage::kek, second_key);
  const auto import = [&](KeyUsage usage, const char* code, char mode,
                          const calculator::ClearKey& key) {
    const std::string block =
        got(calculator::tr31_wrap(calculator::tdes(second_key), key, code, mode));
    return device().call(
        [=](Session& session) { return session.import_key(kek, KeyForm::tr31, block, usage, ""); });
  };
  EXPECT_THAT(refusal(import(KeyUsage::pin, "P0", 'G', calculator::tdes(first_key))),
              HasSubstr("mode of use"));
  EXPECT_THAT(refusal(import(KeyUsage::pin, "P0", 'B', calculator::aes(first_key))),
              HasSubstr("weaker"));
  got(keep("cvk", got(import(KeyUsage::cvk, "C0", 'V', calculator::tdes(first_key)))));
  got(keep("mac", got(import(KeyUsage::mac, "M3", 'G', calculator::tdes(third_key)))));
  const WrappedKey strong = generate(KeyUsage::pin, Algorithm::aes);
  WrappedKey relabelled = generate(KeyUsage::pin);
  relabelled.usage = KeyUsage::mac;
  use([&](Session& session) {
    expect_cvv(session, "cvk");
    EXPECT_FALSE(session.make_cvv({"cvk", 0, "3010", "201"}, pan()));
    EXPECT_TRUE(session.make_mac({"mac", MacAlgorithm::retail}, 0, "a"));
    EXPECT_FALSE(session.make_mac({"mac", MacAlgorithm::cmac}, 0, "a"));
    EXPECT_EQ(session.verify_mac({"mac", MacAlgorithm::retail}, "a", "1234").verdict,
              Verdict::no_key);
    EXPECT_THAT(refusal(session.export_key(kek, KeyForm::tr31, strong)), HasSubstr("weaker"));
    EXPECT_THAT(refusal(session.export_key(kek, KeyForm::tr31, relabelled)),
                HasSubstr("cannot be unsealed"));
  });
}

TEST_F(InSoftware, AnExchangedKeyStaysSmallAndRefusesReplays) {
  std::vector<WrappedKey> keys(max_remembered_values + 20);
  for (WrappedKey& key : keys) key = generate(KeyUsage::pin);
  Key row;
  for (auto next = keys.begin(); next != keys.end(); next += 4) {
    got(node->store->run([&](tables::Step& step) {
      for (const WrappedKey& key : std::span(next, 4))
        row = got(add_key_version(node->tables, "zone", key, Rotation::keep_previous, step));
    }));
  }
  EXPECT_EQ(row.versions.back().number, keys.size());
  ASSERT_EQ(row.versions.size(), 2 + max_retired_listed);
  for (std::size_t i = 0; i < row.versions.size(); ++i) {
    EXPECT_EQ(row.versions[i].key.bytes.empty(), i < max_retired_listed);
  }
  const std::size_t oldest_known = keys.size() - row.versions.size() - max_remembered_values;
  EXPECT_THAT(refusal(keep("zone", keys[keys.size() - 2])), HasSubstr("earlier version"));
  EXPECT_THAT(refusal(keep("zone", keys[oldest_known])), HasSubstr("earlier version"));
  EXPECT_EQ(refusal(keep("zone", keys[oldest_known - 1])), "none");
}

TEST_F(InSoftware, VersionsHaveLimitsAndTheLastIsKept) {
  for (std::size_t i = 0; i < max_versions_in_use; ++i) got(keep("pvk", generate(KeyUsage::pvk)));
  EXPECT_THAT(refusal(keep("pvk", generate(KeyUsage::pvk))), HasSubstr("retire one first"));
  for (VersionNumber number = max_versions_in_use; number > 1; --number) got(retire("pvk", number));
  EXPECT_THAT(refusal(retire("pvk", 1)), HasSubstr("only one in use"));
  EXPECT_EQ(got(retire("pvk", 1, true)).current(), nullptr);
  EXPECT_EQ(got(keep("pvk", generate(KeyUsage::pvk))).versions.back().number, 17U);
}

TEST_F(InSoftware, TheMostKeysThatThereCanBeRotateInOneStep) {
  // Signing keys with the longest names make the largest rows.
  const auto name = [](std::size_t i) { return KeyName(std::to_string(i) + std::string(40, 'x')); };
  WrappedKey key = generate(KeyUsage::signing, Algorithm::secp256k1);
  for (std::size_t i = 0; i < max_versions_in_all; ++i) got(keep(name(i), key));
  EXPECT_THAT(refusal(keep("more", key)), HasSubstr("all keys together"));
  EXPECT_EQ(refusal(rotate()), "none");
}

}  // namespace
}  // namespace hsm
