#include <gtest/gtest.h>

#include "base/pan.hpp"
#include "clearing/ingest/tables.hpp"

namespace clearing::ingest {
namespace {

TEST(FileName, ThatIsMadeUpIsNeverMaskedAsACardNumber) {
  File file{.date = std::chrono::year(2020) / 1 / 1, .series = "daily", .is_dated = true};
  // In hex, this starts with 4111111111111111, and ends with digits that run on into the date.
  file.content.digest.fill('\x11');
  file.content.digest[0] = '\x41';
  file.content.digest[8] = '\xAA';
  file.content.digest[13] = '\xAA';
  // One in ten passes the Luhn check with the date before it.
  for (file.sequence = 1'000; file.sequence < 1'010; ++file.sequence) {
    const std::string name(name_key(file).name.view());
    EXPECT_EQ(base::mask_pans_in(name), name);
  }
}

}  // namespace
}  // namespace clearing::ingest
