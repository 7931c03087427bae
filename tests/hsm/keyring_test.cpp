#include "hsm/keyring.hpp"

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "hsm/aes.hpp"
#include "tests/base/temp_folder.hpp"
#include "tests/store/stepped_store.hpp"

namespace hsm {
namespace {

template <class Array>
Array from_hex(std::string_view hex) {
  Array bytes{};
  std::ranges::copy(base::from_hex(hex).value_or(""), bytes.begin());
  return bytes;
}

TEST(BlockCmac, GivesTheOneBlockExampleOfSp80038b) {
  BlockCmac cmac(
      from_hex<AesKey>("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"));
  EXPECT_EQ(cmac(from_hex<AesBlock>("6bc1bee22e409f96e93d7e117393172a")),
            from_hex<AesBlock>("28a7023f452e8f82bd4bf28d8c37c35c"));
}

TEST(Gcm, OpensTestCase14OfItsSpecification) {
  const auto sealed = base::from_hex(
      "000000000000000000000000"
      "cea7403d4d606b6e074ec5d3baf39d18"
      "d0d1c8a799996bf0265b98b5d48ab919");
  EXPECT_EQ(gcm_open({}, "", sealed.value_or("")), std::string(16, '\0'));
}

class Keys : public testing::Test {
 protected:
  Keyring make(test::SteppedStore<Tables>& store) {
    store.run(
        [&](tables::Step& step) { EXPECT_TRUE(Keyring::generate(store.tables(), master_, step)); });
    return Keyring::open(store.stored, master_).value();
  }

  base::TempFolder folder_;
  MasterKey master_ = MasterKey::create(folder_ / "master.key").value();
  test::SteppedStore<Tables> store_;
  Keyring keys_ = make(store_);
};

TEST_F(Keys, ASealOpensOnlyWholeAndInItsContext) {
  Sealed sealed = keys_.seal("holder", "a secret");
  EXPECT_THAT(sealed.bytes, testing::Not(testing::HasSubstr("secret")));
  EXPECT_NE(keys_.seal("holder", "a secret").bytes, sealed.bytes);
  const Keyring reopened =
      Keyring::open(store_.stored, MasterKey::load(folder_ / "master.key").value()).value();
  EXPECT_EQ(reopened.unseal("holder", sealed), "a secret");
  EXPECT_FALSE(keys_.unseal("other", sealed));
  sealed.bytes[13] ^= 1;
  EXPECT_FALSE(keys_.unseal("holder", sealed));
}

TEST_F(Keys, HashesDependOnTheKeyAndOnEveryDigit) {
  CardHasher hasher = keys_.card_hasher();
  std::set<Digest> hashes;
  const std::array numbers{"40000000", "400000000", "4000000000", "4000000001",
                           "4000000000000000009"};
  for (const char* number : numbers) {
    if (const auto pan = base::Pan::parse(number)) hashes.insert(hasher.of_pan(*pan).digest);
    hashes.insert(hasher.of_processor_id(number).digest);
  }
  EXPECT_EQ(hashes.size(), 2 * numbers.size());

  test::SteppedStore<Tables> elsewhere;
  const Keyring other = make(elsewhere);
  EXPECT_NE(other.card_hasher().of_processor_id("1"), hasher.of_processor_id("1"));
  EXPECT_NE(other.fingerprint("a", "b"), keys_.fingerprint("a", "b"));
  EXPECT_NE(keys_.fingerprint("ab", ""), keys_.fingerprint("a", "b"));
  EXPECT_EQ(keys_.fingerprint("a", "b"), keys_.fingerprint("a", "b"));
}

TEST_F(Keys, TheMasterKeyMustBeTheRightOneAndPrivate) {
  using std::filesystem::perms;
  EXPECT_EQ(status(folder_ / "master.key").permissions(), perms::owner_read | perms::owner_write);
  EXPECT_FALSE(MasterKey::create(folder_ / "master.key"));
  EXPECT_FALSE(Keyring::open(store_.stored, MasterKey::create(folder_ / "other.key").value()));
  permissions(folder_ / "master.key", perms::owner_read | perms::others_read);
  EXPECT_THAT(MasterKey::load(folder_ / "master.key").error().message,
              testing::HasSubstr("chmod 600"));
}

}  // namespace
}  // namespace hsm
