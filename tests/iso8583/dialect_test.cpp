#include <gmock/gmock.h>

#include "tests/base/temp_folder.hpp"
#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string error_of(const base::Result<Dialect>& result) {
  return result ? "no error" : result.error().text();
}

TEST(DialectFile, CanStandAlone) {
  const Dialect dialect = dialect_of(R"(
    edition = 1993
    mti_encoding = "bcd"
    bitmap_encoding = "ebcdic-hex"
    prefix_encoding = "binary"
    always_secondary_bitmap = true
    defaults.n = { encoding = "bcd" }
    fields = { 2 = "LL n19", 3 = "n3" })");
  EXPECT_EQ(dialect.edition, Edition::iso1993);
  EXPECT_EQ(encoded(dialect, message_of("1100", {{2, "123"}, {3, "456"}})),
            bytes("1100 C5") + std::string(31, '\xF0') + bytes("03 123F 0456"));
  EXPECT_EQ(dialect.find(4), nullptr);
}

TEST(DialectFile, ChangesOnlyWhatItNames) {
  const Dialect dialect = dialect_of(R"(
    extends = "iso87-binary"
    defaults.variable_n = { nibble = "0" }
    fields = { 049 = { encoding = "ascii" }, 48 = false })");
  EXPECT_EQ(encoded(dialect, message_of("0100", {{23, "1"}, {32, "123"}, {49, "840"}})),
            bytes("0100 0000020100008000 0001 031230") + "840");
  EXPECT_EQ(dialect.fields[49].name, "Currency");
  EXPECT_EQ(decode_fault(dialect, bytes("0100 0000000000010000 0000")),
            (Fault{FaultKind::undefined_field, 48, 10}));
}

TEST(DialectFile, AnErrorNamesTheLineAndTheCause) {
  const std::string tlv = "48 = { layout = 'tlv', subfields = ";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"2 = { encodng = 'bcd' }", "fields.2.encodng is not a known key"},
      {"2 = { encoding = 'utf8' }", R"(must be one of "ascii", "bcd")"},
      {"2 = 'LLLLLLL n19'", "must be a format"},
      {"2 = 'n0'", "must be a format"},
      {"2 = 'ans19'", "must be a format"},
      {"2 = 19", "must be a format, a table or false"},
      {"2 = 'L n19'", "its prefix counts up to 9, and its length needs 19"},
      {"55 = 'LLL b500'", "its prefix counts up to 999, and its length needs 1000"},
      {"55 = 'LLL t999'", "needs type b"},
      {"2 = { pad = '0' }", "only a fixed field is padded"},
      {"3 = { pad = '00' }", "one ASCII character"},
      {"3 = { nibble = 'G' }", "one hex digit"},
      {"3 = { encoding = 'hex' }", "type b, and no other"},
      {"41 = { encoding = 'bcd' }", "text cannot be in BCD"},
      {"28 = 'LL x9'", "type x has a fixed length"},
      {"65 = 'b8'", "third bitmap"},
      {"129 = 'b8'", "from 2 to 128"},
      {"48 = { secret = 'yes' }", "must be true, false or"},
      {"48 = { tag_size = 2 }", "need layout = \"tlv\""},
      {"48 = { layout = 'tlv', tag_size = 5 }", "from 1 to 4"},
      {"48 = { subfields = { 1 = 'n1' } }", "subfields need a layout"},
      {"48 = { layout = 'bitmap' }", "needs subfields"},
      {"48 = { layout = 'bitmap', subfields = { 65 = 'n1' } }", "field 48.65: the layout cannot"},
      {"48 = { layout = 'positions', subfields = { 1 = 'n1', 3 = 'n1' } }", "no gaps"},
      {"48 = { layout = 'positions', subfields = { 1 = { name = 'a' } } }", "needs a format"},
      {tlv + "{ 1 = {} } }", "field 48.1: the layout cannot"},
      {tlv + "{ 01 = 'n1' } }", "a tag takes no format"},
      {"48.subfields.1.subfields.1.subfields.1.subfields.1.subfields.1 = 'n1'", "more than 4 deep"},
      {"2" + std::string(257, '.'), "more than 256 dots"},
      {"2 = = 3", "Error while parsing"},
  };
  for (const auto& [line, cause] : rows) {
    const std::string error =
        error_of(parse_dialect("extends = 'iso87-ascii'\n[fields]\n" + line + "\n", "my.toml"));
    EXPECT_THAT(error, StartsWith("my.toml:3: ")) << line;
    EXPECT_THAT(error, HasSubstr(cause)) << line;
  }
}

TEST(DialectFile, TheTopLevelIsCheckedToo) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"", "needs `extends` or [fields]"},
                                          {"extends = 'visa'", "built-in dialects: iso87-ascii"},
                                          {"edition = 2003", "1987 or 1993"},
                                          {"bitmap = 'hex'", "bitmap is not a known key"},
                                          {"mti_encoding = 'hex'", "must be one of"},
                                          {"defaults.an = {}", "is not one of n, variable_n"},
                                          {"fields = 1", "must be a table"},
                                          {"\xFF\xFE#", "UTF-16"}}) {
    EXPECT_THAT(error_of(parse_dialect(text, "my.toml")),
                testing::AllOf(StartsWith("my.toml:1: "), HasSubstr(cause)));
  }
}

TEST(LoadDialect, TakesANameOrAFileAsPeopleSaveIt) {
  const base::TempFolder folder;
  folder.write("mine.toml",
               "\xEF\xBB\xBF"
               "extends = 'ISO87-ASCII'\r\n[fields]\r\n44 = 'll T99'\r\n\r\n");
  EXPECT_EQ(load_dialect("mine.toml", folder.path()).value().fields[44].format.length, 99U);
  EXPECT_EQ(load_dialect("ISO93-ascii", folder.path()).value().name, "iso93-ascii");
  EXPECT_THAT(error_of(load_dialect("iso87", folder.path())), HasSubstr("iso87-binary"));
  folder.write("huge.toml", std::string(max_dialect_file_bytes + 1, '#'));
  EXPECT_EQ(load_dialect("huge.toml", folder.path()).error().code, base::ErrorCode::limit_exceeded);
}

}  // namespace
}  // namespace iso8583
