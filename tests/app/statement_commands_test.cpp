#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <sstream>

#include "base/file.hpp"
#include "tests/app/run_command.hpp"
#include "tests/base/temp_folder.hpp"

namespace app {
namespace {

TEST(StatementsInspect, AgreesWithOtherReadersOnPublicSamples) {
  const char* given = std::getenv("HOLDFAST_STATEMENTS");  // NOLINT(concurrency-mt-unsafe)
  const std::filesystem::path folder =
      given != nullptr ? given : HOLDFAST_SOURCE_DIR "/../shared/statements";
  if (!exists(folder)) GTEST_SKIP() << "HOLDFAST_STATEMENTS names no folder of samples";
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.path().string().ends_with(".expected.json")) continue;
    ++files;
    const auto expected = boost::json::parse(base::read_file(entry.path(), 1U << 20U).value());
    const std::string file = folder / std::string(expected.at("file").as_string());
    std::istringstream out(run_command({"statements", "inspect", file, "--json"}).out);
    boost::json::array read;
    for (std::string line; std::getline(out, line);) read.push_back(boost::json::parse(line));
    EXPECT_EQ(read, expected.at("statements").as_array()) << file;
  }
  EXPECT_GT(files, 0);
}

TEST(StatementsInspect, MasksCardNumbersUnlessAsked) {
  const base::TempFolder folder;
  const std::string file =
      folder.write("any", "date,amount,balance,text\n2026-03-13,1,1,4111111111111111\n");
  EXPECT_THAT(run_command({"statements", "inspect", file}).out,
              testing::HasSubstr("411111******1111"));
  EXPECT_THAT(run_command({"statements", "inspect", file, "--reveal"}).out,
              testing::HasSubstr("4111111111111111"));
  EXPECT_EQ(run_command({"statements", "inspect", folder.write("bad", "nothing")}).status, 1);
}

}  // namespace
}  // namespace app
