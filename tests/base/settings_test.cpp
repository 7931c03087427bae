#include "base/settings.hpp"

#include <gmock/gmock.h>

#include "tests/base/temp_folder.hpp"

namespace base {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

Section parse(std::string_view text) { return Section::parse(text, "a.toml").value(); }

std::string problem(const Section& section) {
  const auto checked = section.check();
  return checked ? "" : checked.error().text();
}

TEST(Settings, ReadsEachType) {
  const Section file = parse(R"(name = "a"
on = true
count = 7
key = "keys/master"
root = "/etc/key"
hosts = ["x", "y"]
host = "z"
fields = [2, 3]
[inner]
wait = "1.5s"
[[link]]
port = 1
[[link]]
port = 2
)");
  EXPECT_EQ(file.text("name"), "a");
  EXPECT_EQ(file.boolean("on"), true);
  EXPECT_EQ(file.integer("count", 7, 7), 7);
  EXPECT_EQ(file.path("key", "/data"), "/data/keys/master");
  EXPECT_EQ(file.path("root", "/data"), "/etc/key");
  EXPECT_THAT(file.texts("hosts"), Optional(ElementsAre("x", "y")));
  EXPECT_THAT(file.texts("host"), Optional(ElementsAre("z")));
  EXPECT_THAT(file.integers("fields", 2, 3), Optional(ElementsAre(2, 3)));
  EXPECT_EQ(file.table("inner").duration("wait", 1ms, 1h), 1500ms);
  EXPECT_EQ(file.table("absent").text("anything"), std::nullopt);
  std::int64_t port = 0;
  for (const Section& link : file.tables("link")) EXPECT_EQ(link.integer("port", 1, 2), ++port);
  EXPECT_EQ(port, 2);
  EXPECT_EQ(problem(file), "");
}

TEST(Settings, ReadsDurations) {
  const auto read = [](const std::string& text) {
    return parse("t = \"" + text + '"').duration("t", 0ms, 240h);
  };
  EXPECT_EQ(read("250ms"), 250ms);
  EXPECT_EQ(read("4 S"), 4s);
  EXPECT_EQ(read("10m"), 10min);
  EXPECT_EQ(read("0.5h"), 30min);
  EXPECT_EQ(read("10d"), 240h);
  for (const char* bad : {"", "4", "s", ".s", "-1s", "1.2.3s", "0.5ms", "11d", "99999999999999d"}) {
    EXPECT_EQ(read(bad), std::nullopt) << bad;
  }
}

TEST(Settings, NamesAnUnknownKeyBeforeAMissingOne) {
  const Section file = parse("[[link]]\nname = 'a'\n\n[[link]]\n[link.tls]\ncertficate = 'x'\n");
  for (const Section& link : file.tables("link")) {
    std::ignore = link.text("name");
    link.table("tls").require("certificate");
  }
  EXPECT_EQ(problem(file), "a.toml:6: link.tls.certficate is not a known setting");
}

TEST(Settings, NamesAMissingKeyAtItsTable) {
  const Section file = parse("\n[admin]\n");
  file.table("admin").require("listen");
  EXPECT_EQ(problem(file), "a.toml:2: admin.listen is required");
}

TEST(Settings, ReportsTheFirstBadValueWithoutShowingIt) {
  const Section file = parse("a = 1\nport = 70000\nsecret = 4111111111111111\n");
  EXPECT_EQ(file.integer("port", 1, 65535), std::nullopt);
  EXPECT_EQ(file.text("secret"), std::nullopt);
  EXPECT_EQ(problem(file), "a.toml:2: port must be a whole number from 1 to 65535");
}

TEST(Settings, TellsATableFromAListOfTables) {
  const Section file = parse("[link]\nname = 'a'\n");
  EXPECT_TRUE(file.tables("link").empty());
  EXPECT_EQ(problem(file), "a.toml:1: link must be written [[link]]");
}

TEST(Settings, ReadsFilesAsEditorsSaveThem) {
  const TempFolder folder;
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : std::string_view("name = \"S\xE3o\"\r\n\r\n")) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& bytes : {little, big, std::string("\xEF\xBB\xBFname = \"São\"\r\n")}) {
    EXPECT_EQ(Section::load(folder.write("a.toml", bytes)).value().text("name"), "São");
  }
}

TEST(Settings, RefusesMalformedFilesWithTheirLine) {
  EXPECT_EQ(Section::parse("a = 1\nb = \n", "a.toml").error().field, "a.toml:2");
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "a.";
  EXPECT_THAT(Section::parse(deep + "a = 1", "a.toml").error().message, HasSubstr("dots"));
}

}  // namespace
}  // namespace base
