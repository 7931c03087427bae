#include "hsm/chip_data.hpp"

#include <gtest/gtest.h>

#include "tests/hsm/vectors.hpp"

namespace hsm {
namespace {

TEST(ChipData, NeedsEveryElementOnceAndWhole) {
  Vector vector = vectors("arqc_visa_cvn10").front();
  const auto with_cryptogram = [&](const std::string& bytes) {
    ChipData data = vector.chip();
    data.take(0x9F27, "ignored");
    data.take(0x9F26, bytes);
    return data;
  };
  EXPECT_FALSE(vector.chip().has_cryptogram());
  EXPECT_FALSE(vector.chip().is_complete());
  EXPECT_TRUE(with_cryptogram("short").has_cryptogram());
  EXPECT_FALSE(with_cryptogram("short").is_complete());
  ChipData data = with_cryptogram("12345678");
  EXPECT_TRUE(data.is_complete());
  EXPECT_EQ(data.amount(), (base::Money{5334, base::Currency{826}}));
  EXPECT_EQ(data.counter(), 0x0709);
  data.take(0x9C, unhex("00"));
  EXPECT_FALSE(data.is_complete());

  auto& tags = vector.values.at("tags").as_object();
  tags.erase("9F03");
  EXPECT_EQ(with_cryptogram("12345678").covered(), data.covered());
  EXPECT_TRUE(with_cryptogram("12345678").is_complete());
  tags["9F02"] = "00000000533A";
  EXPECT_EQ(vector.chip().amount(), std::nullopt);
  tags.erase("9F36");
  EXPECT_EQ(vector.chip().counter(), std::nullopt);
  EXPECT_FALSE(with_cryptogram("12345678").is_complete());
}

TEST(ChipData, ReadsTheCvrOnlyOfItsOwnScheme) {
  using enum CryptogramScheme;
  struct Row {
    CryptogramScheme scheme;
    const char* issuer_data;
    const char* results;
    bool verified_pin;
  };
  for (const Row& row :
       {Row{visa_cvn10, "06010A03A40000", "03A40000", true},
        Row{visa_cvn10, "06010A03A60000", "03A60000", false},
        Row{visa_cvn10, "06010A03A00000", "03A00000", false},
        Row{visa_cvn10, "06011203A40000", "", false},
        Row{visa_cvn18, "06011203A40000", "03A40000", true},
        Row{visa_cvn18, "06011203A400", "", false},
        Row{mc_cvn10, "0110A50000000000", "A50000000000", true},
        Row{mc_cvn10, "0110A40000000000", "A40000000000", false},
        Row{mc_cvn10, "0110A500000000", "", false}, Row{mc_cvn14, "0110A50000000000", "", false},
        Row{none, "0114A50000000000", "", false}}) {
    ChipData data;
    data.take(0x9F10, unhex(row.issuer_data));
    EXPECT_EQ(base::to_hex(data.verification_results(row.scheme)), row.results) << row.issuer_data;
    EXPECT_EQ(data.verified_pin_offline(row.scheme), row.verified_pin) << row.issuer_data;
  }
}

}  // namespace
}  // namespace hsm
