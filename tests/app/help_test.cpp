#include <gmock/gmock.h>

#include "clearing/files/options.hpp"
#include "tests/app/run_command.hpp"

namespace app {
namespace {

std::string offered_after(const std::string& words) {
  return run_command({"help", "next", "holdfast " + words}).out;
}

TEST(Completions, OfferAnOptionsFixedValues) {
  EXPECT_EQ(offered_after("keys generate zone --algorithm"), "tdes\naes\nsecp256k1\n");
  EXPECT_EQ(offered_after("keys generate zone --bits"), "128\n192\n256\n");
  EXPECT_THAT(offered_after("keys import zone --usage"), testing::StartsWith("pin\npvk\n"));
  EXPECT_EQ(offered_after("holds import --date-order"), "dmy\nmdy\n");
  EXPECT_EQ(offered_after("statements inspect --decimal-mark"), "point\ncomma\n");
}

TEST(Completions, LeaveOtherValuesToTheShell) {
  EXPECT_EQ(offered_after("verify --dir"), "");
  EXPECT_EQ(offered_after("iso decode --dialect"), "");
  EXPECT_EQ(offered_after("iso decode --framing"), "");
}

TEST(Completions, OfferOptionsAgainAfterAValue) {
  EXPECT_THAT(offered_after("keys import zone --usage pin"), testing::HasSubstr("--kek\n"));
}

TEST(Completions, OfferOnlyWhatAClearingFileCanBeReadAs) {
  for (const std::string option : {"format", "encoding", "framing", "counting"}) {
    std::istringstream values(offered_after("clearing inspect --" + option));
    EXPECT_NE(values.str(), "") << option;
    for (std::string value; values >> value;) {
      EXPECT_TRUE(clearing::ReadOptions().set(option, value)) << option << ' ' << value;
    }
  }
}

TEST(ManualPage, ListsAnOptionsFixedValues) {
  EXPECT_THAT(run_command({"help", "man"}).out, testing::HasSubstr("tdes|aes|secp256k1\n"));
}

}  // namespace
}  // namespace app
