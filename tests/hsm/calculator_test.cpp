#include "hsm/calculator.hpp"

#include <gmock/gmock.h>

#include "hsm/calculator_lines.hpp"
#include "tests/hsm/vectors.hpp"

namespace hsm {
namespace {

TEST(Calculator, AgreesWithEveryVector) {
  const auto all = vectors();
  EXPECT_EQ(all.size(), 185U);
  for (const Vector& vector : all) {
    const auto result = calculator::calculate(vector.line);
    EXPECT_EQ(result.value_or(""), vector.text("expect"))
        << vector.line << (result ? "" : result.error().text());
  }
}

}  // namespace
}  // namespace hsm
