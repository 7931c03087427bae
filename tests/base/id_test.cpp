#include "base/id.hpp"

#include <gtest/gtest.h>

namespace base {
namespace {

TEST(PublicIds, ReadBackOnlyInTheirOwnKindAndDeployment) {
  const PublicIds ours(0x1234'5678'9ABC'DEF0);
  for (const std::uint64_t number : {1UL, 2UL, ~0UL}) {
    const std::string id = ours.format("card", number);
    EXPECT_EQ(ours.parse("card", id), number);
    EXPECT_EQ(ours.parse("wal", id), std::nullopt);
    EXPECT_EQ(ours.parse("card", id + "a"), std::nullopt);
    EXPECT_EQ(PublicIds(1).parse("card", id), std::nullopt);
  }
  EXPECT_EQ(ours.parse("card", ""), std::nullopt);
}

}  // namespace
}  // namespace base
