#include <gmock/gmock.h>

#include <boost/json.hpp>
#include <fstream>

#include "app/line_reader.hpp"
#include "base/text.hpp"
#include "tests/app/run_command.hpp"
#include "tests/base/temp_folder.hpp"

namespace app {
namespace {

namespace json = boost::json;
using testing::HasSubstr;
using testing::Not;

std::string echo_hex() { return base::to_hex("08000020000000000000000001"); }
constexpr std::string_view echo_json = R"({"mti":"0800","fields":{"11":"000001"}})";

std::vector<json::value> json_lines(std::istream&& text) {
  std::vector<json::value> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(json::parse(line));
  return lines;
}

std::vector<json::value> samples(const std::string& name) {
  auto lines = json_lines(std::ifstream(HOLDFAST_SOURCE_DIR "/tests/iso8583/data/" + name));
  EXPECT_FALSE(lines.empty());
  return lines;
}

std::string text(const json::value& value) { return std::string(value.as_string()); }

Outcome decode_revealed(const std::string& dialect, const std::string& input) {
  return run_command({"iso", "decode", "--dialect", dialect, "--json", "--reveal"}, input);
}

TEST(CommandLine, TellsHelpFromWrongUsage) {
  EXPECT_THAT(run_command({"--version"}).out, testing::MatchesRegex("holdfast [0-9.]+\n"));
  EXPECT_EQ(run_command({"iso", "--help"}).status, 0);
  EXPECT_EQ(run_command({}).status, 2);
  EXPECT_EQ(run_command({"iso"}).status, 2);
  EXPECT_EQ(run_command({"iso", "decode", "--bogus"}).status, 2);
  EXPECT_EQ(run_command({"iso", "decode", "--framing", "binary3"}).status, 2);
  EXPECT_EQ(run_command({"iso", "decode", "--dialect", "missing.toml"}).status, 1);
  EXPECT_EQ(run_command({"iso", "decode", "missing.hex"}).status, 1);
}

TEST(IsoCommands, EveryVectorGoesBothWays) {
  for (const json::value& sample : samples("vectors.jsonl")) {
    const std::string dialect = text(sample.at("dialect"));
    const Outcome decoded = decode_revealed(dialect, text(sample.at("hex")));
    EXPECT_EQ(decoded.status, 0);
    EXPECT_EQ(json::parse(decoded.out),
              (json::object{{"mti", sample.at("mti")}, {"fields", sample.at("fields")}}));
    EXPECT_EQ(run_command({"iso", "encode", "--dialect", dialect}, json::serialize(sample)).out,
              text(sample.at("hex")) + "\n");
  }
}

TEST(IsoDecode, EveryMalformedLineGivesItsField) {
  for (const json::value& sample : samples("malformed.jsonl")) {
    const Outcome outcome =
        decode_revealed(text(sample.at("dialect")), text(sample.at("hex")) + "\n");
    const json::value error = json::parse(outcome.out).at("error");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(error.at("field"), sample.at("field"));
    EXPECT_EQ(error.at("kind"), sample.at("error"));
    EXPECT_TRUE(error.at("offset").is_int64());
  }
}

TEST(IsoDecode, GivesOneLineForEachLineHoweverItWasSaved) {
  const std::string input = "\xEF\xBB\xBF" + echo_hex() + "\r\n\r\n30 3x\n" +
                            std::string(max_line_bytes + 1, '0') + "\n 30 38\t" +
                            echo_hex().substr(4);
  const auto lines = json_lines(std::istringstream(decode_revealed("iso87-ascii", input).out));
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_EQ(lines[0], json::parse(echo_json));
  EXPECT_EQ(lines[1].at("error").at("field"), "mti");
  EXPECT_EQ(lines[2].at("error").at("offset"), 3);
  EXPECT_THAT(text(lines[3].at("error").at("message")), HasSubstr("longer than"));
  EXPECT_EQ(lines[4], lines[0]);
  EXPECT_THAT(decode_revealed("iso87-ascii",
                              "\xFF\xFE"
                              "3")
                  .err,
              HasSubstr("UTF-16"));
}

TEST(IsoDecode, MasksUnlessAskedToReveal) {
  const json::value purchase = samples("vectors.jsonl").front();
  const std::string hex = base::to_lower(text(purchase.at("hex")));
  for (const Outcome& outcome :
       {run_command({"iso", "decode"}, hex), run_command({"iso", "decode", "--json"}, hex)}) {
    EXPECT_THAT(outcome.out, HasSubstr("411111******1111"));
    EXPECT_THAT(outcome.out, HasSubstr("55.9F26"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("4111111111111111")));
    EXPECT_THAT(outcome.out, Not(HasSubstr(text(purchase.at("fields").at("52")))));
  }
  EXPECT_THAT(run_command({"iso", "decode", "--reveal"}, hex).out,
              HasSubstr("4111111111111111=29"));
  const Outcome mixed = run_command({"iso", "decode"}, "3038\n" + echo_hex());
  EXPECT_EQ(mixed.out, "mti  Message type  0800\n11   STAN          000001\n");
  EXPECT_EQ(mixed.err, "holdfast: line 1: mti at offset 0: the data ends too soon\n");
}

TEST(IsoCommands, TextOfAnyBytesSurvivesJson) {
  const std::string ascii_head = base::to_hex("01000000000000010000002");
  const std::string ebcdic_head = "F0F1F0F00000000000010000F0F0F1";
  for (const auto& [dialect, hex, value] : std::vector<std::array<std::string, 3>>{
           {"iso87-ascii", ascii_head + "C3A9", R"("é")"},
           {"iso87-ascii", ascii_head + "001B", R"("\u0000\u001b")"},
           {"iso87-ascii", ascii_head + "41E9", R"({"hex":"41E9"})"},
           {"iso87-ebcdic", ebcdic_head + "51", R"("é")"}}) {
    const std::string line = R"({"mti":"0100","fields":{"48":)" + value + "}}\n";
    EXPECT_EQ(decode_revealed(dialect, hex).out, line);
    EXPECT_EQ(run_command({"iso", "encode", "--dialect", dialect}, line).out, hex + "\n");
  }
}

TEST(IsoEncode, NamesTheFieldOfABadLineAndGoesOn) {
  for (const auto& [line, field] : std::map<std::string, std::string>{
           {R"({"mti":)", "input"},
           {"[1]", "input"},
           {R"({"mti":"0100","fields":{"4111111111111111":"1"}})", "input"},
           {R"({"mti":"100","fields":{}})", "mti"},
           {R"({"mti":"0100","fields":{"2":"4111111111111111x"}})", "2"},
           {R"({"mti":"0100","fields":{"4":12.5}})", "4"},
           {R"({"mti":"0100","fields":{"4":"1","04":"2"}})", "4"},
           {R"({"mti":"0100","fields":{"48":"€"}})", "48"},
           {R"({"mti":"0100","fields":{"52":"XY"}})", "52"}}) {
    const Outcome outcome = run_command({"iso", "encode", "--dialect", "iso87-ebcdic"},
                                        line + "\n" + std::string(echo_json) + "\n\n");
    const std::size_t end = outcome.out.find('\n');
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(text(json::parse(outcome.out.substr(0, end)).at("error").at("field")), field) << line;
    EXPECT_EQ(outcome.out.substr(end + 1), "F0F8F0F00020000000000000F0F0F0F0F0F1\n");
    EXPECT_THAT(outcome.out, Not(HasSubstr("4111")));
  }
}

TEST(IsoCommands, AddAndRemoveAFrame) {
  const std::string framed = "00316000010002" + echo_hex();
  EXPECT_EQ(run_command({"iso", "encode", "--framing", "bcd2", "--tpdu", "6000010002"},
                        std::string(echo_json))
                .out,
            framed + "\n");
  const auto lines = json_lines(
      std::istringstream(run_command({"iso", "decode", "--framing", "bcd2+tpdu", "--json"},
                                     framed + "\n" + framed + "00\n0031")
                             .out));
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0], json::parse(echo_json));
  EXPECT_EQ(lines[1].at("error").at("field"), "frame");
  EXPECT_EQ(lines[2].at("error").at("field"), "frame");
}

TEST(IsoDialect, PrintsAFileThatCanBeUsed) {
  const base::TempFolder folder;
  const auto file = folder.write("mine.toml", run_command({"iso", "dialect", "iso87-binary"}).out);
  const auto input = folder.write("in.jsonl", echo_json);
  EXPECT_EQ(run_command({"iso", "encode", "--dialect", file, input}).out,
            "08000020000000000000000001\n");
  EXPECT_THAT(run_command({"iso", "dialect"}).out, HasSubstr("iso93-ascii\n"));
  EXPECT_EQ(run_command({"iso", "dialect", "visa"}).status, 1);
}

TEST(IsoDialect, PrintsAUsersFileIfItIsSound) {
  const base::TempFolder folder;
  const std::string toml = "extends = \"iso87-ascii\"  # Ours.\n[fields]\n44 = \"LL t99\"\n";
  const Outcome shown = run_command({"iso", "dialect", folder.write("mine.toml", toml)});
  EXPECT_EQ(shown.status, 0);
  EXPECT_EQ(shown.out, toml);
  EXPECT_EQ(shown.err, "");
}

TEST(IsoDialect, NamesTheLineOfAFaultAndPrintsNothing) {
  const base::TempFolder folder;
  // Not TOML, a bad value, and a length that its prefix cannot count.
  for (const std::string line : {"44 = ", "44 = \"LL q99\"", "44 = \"L t99\""}) {
    const auto file = folder.write("mine.toml", "extends = \"iso87-ascii\"\n[fields]\n" + line);
    const Outcome refused = run_command({"iso", "dialect", file});
    EXPECT_EQ(refused.status, 1) << line;
    EXPECT_EQ(refused.out, "") << line;
    EXPECT_THAT(refused.err, HasSubstr("mine.toml:3: ")) << line;
  }
  EXPECT_THAT(run_command({"iso", "dialect", "absent.toml"}).err,
              HasSubstr("no such dialect file, and the built-in dialects are"));
}

}  // namespace
}  // namespace app
