#include "store/vault.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "base/file.hpp"
#include "tests/base/must.hpp"
#include "tests/base/temp_folder.hpp"

namespace store {
namespace {

class Vaults : public testing::Test {
 protected:
  Vaults() { vault.prepare(1); }

  [[nodiscard]] bool is_on_disk(const Vault::Share& share) const {
    return test::must(base::read_file(folder.path() / "vault/keys", 1U << 20U))
               .find(std::string_view(share.data(), share.size())) != std::string::npos;
  }

  base::TempFolder folder;
  Vault vault{folder.path()};
};

TEST_F(Vaults, AnErasureRemovesOnePersonsShareAndFiles) {
  const Vault::Share first = vault.find(1).share;
  const Vault::Share second = vault.find(2).share;
  test::must(vault.put_file(1, "a", "one"));
  test::must(vault.put_file(2, "a", "two"));
  ASSERT_TRUE(is_on_disk(first));
  test::must(vault.erase(1));

  const Vault reopened(folder.path());
  EXPECT_FALSE(is_on_disk(first));
  EXPECT_EQ(reopened.find(1).state, Vault::State::erased);
  EXPECT_FALSE(reopened.file(1, "a"));
  EXPECT_EQ(reopened.find(2).share, second);
  EXPECT_EQ(test::must(reopened.file(2, "a")), "two");
}

TEST_F(Vaults, ACopyGivesItsUnusedSlotsSharesOfTheirOwn) {
  const base::TempFolder target;
  test::must(vault.put_file(1, "a", "one"));
  Vault::copy(folder.path(), target.path());
  Vault restored(target.path());
  restored.prepare(2);
  EXPECT_EQ(restored.find(1).share, vault.find(1).share);
  EXPECT_EQ(test::must(restored.file(1, "a")), "one");
  EXPECT_NE(restored.find(2).share, vault.find(2).share);
}

TEST_F(Vaults, DamageIsNeverTakenForAnErasure) {
  {
    std::fstream file(folder.path() / "vault/keys",
                      std::ios::in | std::ios::out | std::ios::binary);
    file << std::string(32, '\0');
  }
  const Vault reopened(folder.path());
  EXPECT_EQ(reopened.find(1).state, Vault::State::damaged);
  EXPECT_EQ(reopened.find(2).state, Vault::State::live);
  EXPECT_EQ(reopened.find(1'000'000).state, Vault::State::damaged);
}

}  // namespace
}  // namespace store
