#include "base/csv.hpp"

#include <gmock/gmock.h>

#include "base/csv_pan.hpp"

namespace base {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Lines = std::vector<std::string>;

std::vector<CsvColumn> columns() {
  return {{"pan", true, {"Nº do cartão"}}, {"balance"}, {"holder_name", false}};
}

/// Each row as "line:cell|cell|cell", or its error.
Lines read(std::string_view bytes) {
  Lines lines;
  auto reader = CsvReader::open(bytes, columns());
  if (!reader) {
    for (const CsvError& error : reader.error()) lines.push_back(error.text());
    return lines;
  }
  while (const auto next = reader->next()) {
    const auto& row = *next;
    std::string line = row ? std::to_string(row->line) : row.error().text();
    for (std::size_t cell = 0; row && cell < row->cells.size(); ++cell) {
      line.append(cell == 0 ? ":" : "|").append(row->cells[cell]);
    }
    lines.push_back(line);
  }
  return lines;
}

template <class Unit>
std::string to_bytes(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t at = 0; at < sizeof(Unit); ++at) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - at : at)));
    }
  }
  return bytes;
}

TEST(Csv, EveryWayOfSavingGivesTheSameRow) {
  for (const char* file : {
           "pan,balance,holder_name\n01,2,Zé\n",
           "\xEF\xBB\xBFPAN;Balance;Holder Name\r\n01;2;Zé",
           "pan\tbalance\tholder-name\r01\t2\tZé\r\r\r",
           "HolderName|balance|N.º DO CARTA\u0303O\nZé|2|01\n",
           "N\xBA do cart\xE3o;balance;holder_name\r\n01;2;Z\xE9\r\n\x1A",
           "\"pan\", \"balance\" ,holder_name\n \"01\" ,\u00A02\u202F,\" Zé \"\n",
           "pan;;balance;holder_name;;\n01;;2;Zé;;;\n;;;;\n \n",
           ",pan,balance,holder_name\n0,01,2,Zé\n",
           "pan,balance,holder_name\n=\"01\",'2,Zé\n",
           "pan,balance,holder_name\n\"=\"\"01\"\"\",2,Zé\n\xEF\xBB\xBFPAN,balance,holder_name\n",
       }) {
    EXPECT_THAT(read(file), ElementsAre("2:01|2|Zé")) << file;
  }
}

TEST(Csv, ReadsWideEncodings) {
  constexpr std::u16string_view utf16 = u"\uFEFFpan\tbalance\tholder_name\r\n1\t2\tZé𠮷\r\n";
  constexpr std::u32string_view utf32 = U"\uFEFFpan\tbalance\tholder_name\r\n1\t2\tZé𠮷\r\n";
  for (const bool big : {false, true}) {
    for (const std::string& file : {to_bytes(utf16, big), to_bytes(utf16.substr(1), big),
                                    to_bytes(utf16, big) + "\x1A", to_bytes(utf32, big)}) {
      EXPECT_THAT(read(file), ElementsAre("2:1|2|Zé𠮷"));
    }
    EXPECT_THAT(read(to_bytes(utf16, big) + "a"),
                ElementsAre(StartsWith("line 3: the file is not valid UTF-16")));
  }
  EXPECT_THAT(read("pan;balance\n1;\x80\x92"), ElementsAre("2:1|€’|"));
}

TEST(Csv, CountsTheLinesOfTheFile) {
  EXPECT_THAT(read("sep=;\r\n\"Cards, May\r\n\r\nBalance;in MZN;\r\npan;balance;holder_name\r\n"
                   "1;2,5;\"a;\r\n\"\"b\"\"\"\r\n;;\r\n3;4;'t \"Hart\"\r\n"),
              ElementsAre("6:1|2,5|a;\r\n\"b\"", "9:3|4|'t \"Hart\""));
}

TEST(Csv, ListsEachBadRowAndGoesOn) {
  EXPECT_THAT(
      read("pan,balance,holder_name\n1,2\n1,2,a,b\n1,\"2\"x,a\n1,2,\"a\n1,2,\"b\"\n"
           "1111,12,50,\nbalance,pan\n1,2,\"a\n3,4,c"),
      ElementsAre("line 2, column holder_name: the header has 3 columns and this row has 2",
                  StartsWith("line 3, column 4: the header has 3 columns and this row has 4"),
                  StartsWith("line 4, column balance: text follows the closing quote"),
                  "line 5, column holder_name: a quote is opened and never closed", "6:1|2|b",
                  AllOf(StartsWith("line 7"), HasSubstr("put quotes")),
                  "line 8: this second header differs from the first",
                  "line 9, column holder_name: a quote is opened and never closed", "10:3|4|c"));
}

TEST(Csv, RefusesAFileWithItsCause) {
  for (const auto& [file, error] : std::vector<std::pair<std::string, std::string>>{
           {"\r\n \r\n", "line 1: the file is empty"},
           {"4111111111111111,2\n", "line 1: no header was found"},
           {"Title\npan,4111111111111111\n", "line 2, column balance: the header lacks"},
           {"pan,balance,Nº do cartão\n", "line 1, column pan: the header has this column more"},
           {"4111111111111111,2\npan,balance\n3,4\n", "line 1: this looks like a row of data"},
           {"4111111111111111,2\npan,balance\n", "line 1: this looks like a row of data"},
           {"PK\x03\x04", "line 1: the file is an .xlsx"},
           {"\xD0\xCF\x11\xE0", "line 1: the file is an .xls "},
           {"pan,balance\n1\0,2"s, "line 2: the file is binary"},
           {"pan,balance\nZé,1\nZ\xE9,2", "line 3: the file mixes UTF-8"},
           {"pan,balance\nJos\x82,2", "line 2: the file seems to be in a DOS"},
           {"pan,balance\n\x81,2", "line 2: the file is not valid WINDOWS-1252"},
       }) {
    EXPECT_THAT(read(file), ElementsAre(AllOf(StartsWith(error), Not(HasSubstr("4111")))));
  }
}

TEST(Csv, ReportsUnknownColumnsWithoutCardNumbers) {
  auto reader =
      CsvReader::open("\nnote 2,pan,4111 1111 1111 1111,balance\na,1,b,2", columns()).value();
  EXPECT_THAT(reader.unknown_columns(),
              ElementsAre(testing::FieldsAre(1, "note 2"), testing::FieldsAre(3, "")));
  EXPECT_EQ(reader.header_line(), 2);
  EXPECT_TRUE(reader.has_column(1));
  EXPECT_FALSE(reader.has_column(2));
  for (int pass = 0; pass < 2; ++pass, reader.rewind()) {
    EXPECT_THAT(reader.next().value_or(CsvRow()).value().cells, ElementsAre("1", "2", ""));
    EXPECT_FALSE(reader.next());
  }
}

TEST(Csv, HoldsToItsLimits) {
  const std::string header = "pan,balance\n";
  const std::string longest(max_csv_cell_bytes, 'x');
  EXPECT_THAT(read(header + "1," + longest), ElementsAre(StartsWith("2:1|xxx")));
  EXPECT_THAT(read(header + "1,x" + longest), ElementsAre(HasSubstr("longer than the limit")));
  const std::string wide = header + "a,b" + std::string(max_csv_columns * 16, ',');
  EXPECT_THAT(read(wide), ElementsAre("2:a|b|"));
  EXPECT_THAT(read(wide + "x"), ElementsAre(HasSubstr("wider than the limit")));
  std::string titles;
  for (std::size_t line = 0; line < max_csv_title_lines; ++line) titles += "title\n,,\n";
  EXPECT_THAT(read(titles + header + "1,2"), ElementsAre("202:1|2|"));
  EXPECT_THAT(read(titles + "title\n" + header), ElementsAre(HasSubstr("no header")));
}

TEST(PanCell, TakesGroups) {
  for (const char* cell : {"4111111111111111", " 4111 1111 1111 1111", "4111-1111-1111-1111",
                           "4111\u00A01111\u20111111 - 1111"}) {
    EXPECT_EQ(read_pan_cell(cell).value().reveal(), "4111111111111111") << cell;
  }
  EXPECT_TRUE(read_pan_cell("5105105105105100"));
}

TEST(PanCell, SaysWhatHappenedToIt) {
  for (const auto& [cell, cause] : {std::pair{"", "missing"},
                                    {"4.11111E+15", "scientific"},
                                    {"4,11111e15", "scientific"},
                                    {"4111111111111110", "rounded"},
                                    {"4111111111111110,00", "as an amount"},
                                    {"411111******1111", "masked"},
                                    {"4111 11XX XXXX 1111", "masked"},
                                    {"•••• 4111", "masked"},
                                    {"4111111111111112", "check digit"},
                                    {"4111111", "has 7 digits"},
                                    {"41111111111111111111", "has 20 digits"},
                                    {"4111O11111111111", "other than digits"}}) {
    const auto pan = read_pan_cell(cell);
    ASSERT_FALSE(pan) << cell;
    EXPECT_THAT(pan.error().text(), AllOf(HasSubstr(cause), Not(HasSubstr("4111"))));
  }
}

}  // namespace
}  // namespace base
