#include "base/listing.hpp"

#include <gmock/gmock.h>

#include "tests/base/temp_folder.hpp"

namespace base {
namespace {

TEST(Listing, IsInOrderOfName) {
  const TempFolder folder;
  for (const char* name : {"b", "c", "a"}) create_directory(folder.path() / name);
  const auto entries = list_folder(folder.path()).value();
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.push_back(entry.path().filename());
  EXPECT_THAT(names, testing::ElementsAre("a", "b", "c"));
}

TEST(Listing, OnlyAMissingFolderCanPassForAnEmptyOne) {
  const TempFolder folder;
  const std::filesystem::path missing = folder.path() / "missing";
  EXPECT_EQ(list_folder(missing).error().code, ErrorCode::not_found);
  EXPECT_TRUE(list_folder_if_there(missing).value().empty());

  const std::filesystem::path loop = folder.path() / "loop";
  create_symlink(loop, loop);
  EXPECT_THAT(list_folder_if_there(loop).error().text(),
              testing::HasSubstr("loop: cannot list it: Too many levels"));
}

}  // namespace
}  // namespace base
