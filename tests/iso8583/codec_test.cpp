#include <gtest/gtest.h>
#include <iconv.h>

#include <fstream>
#include <numeric>

#include "iso8583/frame.hpp"
#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

using enum FaultKind;

constexpr std::string_view only_48 = "01000000000000010000";

TEST(Message, TellsAnEmptyFieldFromAnAbsentOne) {
  Message message = message_of("0100", {{48, ""}, {128, "x"}});
  EXPECT_TRUE(message.has(48));
  for (const int absent : {-1, 0, 1, 47, 129, 1000}) {
    EXPECT_FALSE(message.has(absent));
    EXPECT_EQ(message.get(absent), "");
  }
  message.clear(48);
  EXPECT_EQ(fields_of(message), (Fields{{128, "x"}}));
  message.reset();
  EXPECT_EQ(message.mti(), "");
  EXPECT_TRUE(message.fields().empty());
}

TEST(Message, KeepsItsValuesWhenItGrowsOrIsCopied) {
  const std::string long_value(20'000, 'a');
  Message message = message_of("0100", {{48, long_value}});
  message.set(62, message.get(48));
  message.set_number(4, 1250, 12);
  message.set_number(11, 0);
  const Message copy = message;
  message.reset();
  message.set(2, "overwrites the start");
  EXPECT_EQ(fields_of(copy),
            (Fields{{4, "000000001250"}, {11, "0"}, {48, long_value}, {62, long_value}}));
  message.copy_fields(copy, {4, 5});
  EXPECT_EQ(fields_of(message), (Fields{{2, "overwrites the start"}, {4, "000000001250"}}));
}

TEST(Decode, AcceptsTheOtherCommonSpellings) {
  const Dialect& ascii = builtin("iso87-ascii");
  EXPECT_EQ(fields_of(decoded(ascii,
                              "010080000000200010000000000000000000"
                              "0541D29"
                              "ac651ebd5796eed7")),
            (Fields{{35, "41=29"}, {52, bytes("AC651EBD5796EED7")}}));
  EXPECT_EQ(decoded(builtin("iso87-binary"), bytes("0100 0000000100000000 03 1230")).get(32),
            "123");
}

TEST(Decode, RefusesADigitWhereTheFillerBelongs) {
  const Dialect& binary = builtin("iso87-binary");
  EXPECT_EQ(decode_fault(binary, bytes("0100 0000000100000000 03 0123")),
            (Fault{bad_character, 32, 10}));
  EXPECT_EQ(decode_fault(binary, bytes("0100 0000000000008000 1840")),
            (Fault{bad_character, 49, 10}));
}

TEST(Decode, FindsANonDigitOfAnyValueAtAnyPlace) {
  const Dialect dialect = ascii_with("48 = 'LL n19'");
  Message message;
  for (std::size_t size = 1; size <= 19; ++size) {
    std::string wire = std::string(only_48) + std::to_string(100 + size).substr(1);
    wire.append(size, '9');
    for (std::size_t at = wire.size() - size; at < wire.size(); wire[at++] = '9') {
      for (int byte = 0; byte < 256; ++byte) {
        wire[at] = static_cast<char>(byte);
        ASSERT_EQ(decode(dialect, wire, message).has_value(), byte >= '0' && byte <= '9');
      }
    }
  }
}

TEST(Codec, CarriesAMessageUpToTheLimit) {
  const Dialect dialect = ascii_with("48 = { format = 'LLLLLL n999999', encoding = 'bcd' }");
  const std::string digits(2 * (max_message_bytes - only_48.size() - 6), '7');
  const std::string wire = encoded(dialect, message_of("0100", {{48, digits}}));
  EXPECT_EQ(wire.size(), max_message_bytes);
  EXPECT_EQ(decoded(dialect, wire).get(48), digits);
  EXPECT_EQ(encode_fault(dialect, message_of("0100", {{48, digits + "7"}})).kind, over_length);
  EXPECT_EQ(decode_fault(dialect, wire + "7").kind, over_length);
}

TEST(Encode, RefusesABadValueAndLeavesTheOutputAlone) {
  struct Row {
    int field;
    const char* value;
    FaultKind kind;
  };
  for (const char* name : {"iso87-ascii", "iso87-binary", "iso87-ebcdic"}) {
    for (const Row& row : {Row{4, "-00000001000", bad_character}, Row{4, "1.50", bad_character},
                           Row{11, "1234567", over_length}, Row{2, "4111=", bad_character},
                           Row{28, "000000250", bad_character}, Row{28, "C", bad_character},
                           Row{35, "41^29", bad_character}, Row{52, "1234567", under_length},
                           Row{65, "1", undefined_field}}) {
      std::string out = "earlier";
      const auto result = encode(builtin(name), message_of("0100", {{row.field, row.value}}), out);
      ASSERT_FALSE(result) << name << " " << row.value;
      EXPECT_EQ(result.error().field, row.field);
      EXPECT_EQ(result.error().kind, row.kind) << name << " " << row.value;
      EXPECT_EQ(out, "earlier");
    }
    EXPECT_EQ(encode_fault(builtin(name), message_of("100", {})),
              (Fault{under_length, Fault::mti, 0}));
  }
}

TEST(FieldOptions, EachGivesItsBytesBothWays) {
  struct Row {
    std::string options;
    std::string value;
    std::string wire;
    std::string read_back = value;
  };
  const std::string bcd = "format = 'LL n19', encoding = 'bcd', prefix_encoding = ";
  const std::vector<Row> rows = {
      {bcd + "'bcd'", "12345", bytes("05 12345F")},
      {bcd + "'bcd', nibble = '0'", "12345", bytes("05 123450")},
      {bcd + "'bcd', nibble = '0', nibble_side = 'left'", "12345", bytes("05 012345")},
      {bcd + "'binary'", "12345678901", bytes("0B 12345678901F")},
      {bcd + "'bcd', prefix_counts = 'bytes'", "12345", bytes("03 12345F")},
      {bcd + "'bcd', prefix_counts = 'bytes'", "123450", bytes("03 123450")},
      {bcd + "'bcd', prefix_counts = 'bytes', nibble_side = 'left'", "123", bytes("02 F123")},
      {bcd + "'binary', prefix_counts = 'bytes', nibble = '0', nibble_side = 'left'",
       "1234567890123456789", bytes("0A 01234567890123456789")},
      {"format = 'L t9'", "ab", "2ab"},
      {"format = 'LLLLLL t999'", "ab", "000002ab"},
      {"format = 'LLLLL t999', prefix_encoding = 'bcd'", "ab", bytes("000002") + "ab"},
      {"format = 'LLL t999', prefix_encoding = 'binary'", std::string(258, 'a'),
       bytes("0102") + std::string(258, 'a')},
      {"format = 'LL b8'", "\xAB\xCD", "04ABCD"},
      {"format = 'LL b8', prefix_counts = 'bytes'", "\xAB\xCD", "02ABCD"},
      {"format = 'b1', encoding = 'ebcdic-hex'", "\xA1", bytes("C1F1")},
      {"format = 'b2', pad_side = 'right'", "\xA1", "A100", bytes("A100")},
      {"format = 't4'", "ab", "ab  ", "ab  "},
      {"format = 't4', pad_side = 'left', pad = '*'", "ab", "**ab", "**ab"},
      {"format = 'n4', pad_side = 'right', pad = ' '", "12", "12  "},
      {"format = 'n3', encoding = 'bcd', nibble_side = 'right', nibble = 'F'", "840",
       bytes("840F")},
      {"format = 'x9'", "D250", "D00000250", "D00000250"},
      {"format = 'x9', encoding = 'bcd'", "D00000250", "D" + bytes("00000250")},
      {"format = 'LL z37', separator = 'D'", "41=29", "0541D29"},
      {"format = 't1', encoding = 'ebcdic-037'", "^", bytes("B0")},
      {"format = 't1', encoding = 'ebcdic-500'", "^", bytes("5F")},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.options);
    const Dialect dialect = ascii_with("48 = { " + row.options + " }");
    const std::string wire = std::string(only_48) + row.wire;
    EXPECT_EQ(encoded(dialect, message_of("0100", {{48, row.value}})), wire);
    EXPECT_EQ(decoded(dialect, wire).get(48), row.read_back);
  }
}

TEST(CodePages, AgreeWithIconvOnEveryByte) {
  for (const std::string page : {"037", "500", "1047"}) {
    std::string ebcdic(256, '\0');
    std::iota(ebcdic.begin(), ebcdic.end(), '\0');
    std::string latin1(256, '\0');
    iconv_t converter = iconv_open("ISO-8859-1", ("IBM" + page).c_str());
    ASSERT_NE(reinterpret_cast<std::intptr_t>(converter), -1) << page;
    char* from = ebcdic.data();
    char* to = latin1.data();
    std::size_t from_left = ebcdic.size();
    std::size_t to_left = latin1.size();
    EXPECT_EQ(iconv(converter, &from, &from_left, &to, &to_left), 0U);
    iconv_close(converter);

    const Dialect dialect =
        ascii_with("48 = { format = 't256', encoding = 'ebcdic-" + page + "' }");
    const std::string wire = std::string(only_48) + ebcdic;
    EXPECT_EQ(decoded(dialect, wire).get(48), latin1) << page;
    EXPECT_EQ(encoded(dialect, message_of("0100", {{48, latin1}})), wire) << page;
  }
}

// data/npm-iso-8583.hex is what getBufferMessage() of iso_8583 2.6.7 wrote for three messages.
TEST(NpmDialect, ReadsAndWritesThePackagesOwnBytes) {
  const Dialect dialect =
      load_dialect("examples/npm-iso-8583.toml", HOLDFAST_SOURCE_DIR "/config/dialects").value();
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/iso8583/data/npm-iso-8583.hex");
  std::vector<Message> messages;
  for (std::string line; std::getline(file, line);) {
    const std::string stream = bytes(line);
    const std::string_view wire = first_frame({}, stream, max_message_bytes).value().body;
    messages.push_back(decoded(dialect, wire));
    EXPECT_EQ(encoded(dialect, messages.back()), wire);
  }
  ASSERT_EQ(messages.size(), 3U);
  EXPECT_EQ(messages[0].get(52), bytes("AC651EBD5796EED7"));
  EXPECT_EQ(messages[0].get(55), bytes("9F2701809F3602005E"));
  EXPECT_EQ(messages[1].get(127), bytes("4040000080000000") + "1000077138561236000");
  EXPECT_EQ(messages[2].get(70), "301");
}

}  // namespace
}  // namespace iso8583
