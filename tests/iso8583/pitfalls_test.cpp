// Faults that were reported against other ISO 8583 libraries, and the right result for each.
#include <gtest/gtest.h>

#include "iso8583/subfields.hpp"
#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

using enum FaultKind;

const Dialect& ascii() { return builtin("iso87-ascii"); }
const Dialect& binary() { return builtin("iso87-binary"); }
const Dialect& ebcdic() { return builtin("iso87-ebcdic"); }

TEST(Pitfalls, InputShorterThanAnMti) {
  EXPECT_EQ(decode_fault(ascii(), ""), (Fault{truncated, Fault::mti, 0}));
  EXPECT_EQ(decode_fault(ascii(), "010"), (Fault{truncated, Fault::mti, 0}));
}

TEST(Pitfalls, APrefixWithAMinusSign) {
  EXPECT_EQ(decode_fault(ascii(), "01004000000000000000-14111111111111111"),
            (Fault{bad_length_prefix, 2, 20}));
}

TEST(Pitfalls, ACompositeFieldLongerThanTheBytesLeft) {
  EXPECT_EQ(decode_fault(binary(), bytes("0100 0000000000000200 0010 9F270180")),
            (Fault{truncated, 55, 10}));
}

TEST(Pitfalls, AnEightByteBerLengthOnAnUnknownTag) {
  const Message message =
      decoded(binary(), bytes("0100 0000000000000200 0011 DF01888000000000000000"));
  EXPECT_EQ(fault_of(check_subfields(binary(), message, 55)), (Fault{bad_length_prefix, 55, 0}));
}

TEST(Pitfalls, Bit65AnnouncesAThirdBitmap) {
  const std::string bitmaps = "C020000000000000 8000000000000000 FF00000000000000";
  EXPECT_EQ(decode_fault(binary(), bytes("0100" + bitmaps + "16 4111111111111111 000001")),
            (Fault{undefined_field, 65, 18}));
}

TEST(Pitfalls, ShortFixedValuesArePadded) {
  const Message message = message_of("0800", {{11, "123"}});
  EXPECT_EQ(encoded(binary(), message), bytes("0800 0020000000000000 000123"));
  EXPECT_EQ(encoded(ebcdic(), message), bytes("F0F8F0F0 0020000000000000 F0F0F0F1F2F3"));
}

TEST(Pitfalls, APackedTrackOf37Digits) {
  const std::string wire =
      bytes("0100 0000000020008000 37 4111111111111111D29122010000123450000F 0840");
  EXPECT_EQ(fields_of(decoded(binary(), wire)),
            (Fields{{35, "4111111111111111=29122010000123450000"}, {49, "840"}}));
}

TEST(Pitfalls, ABcdPrefixCountsDigits) {
  EXPECT_EQ(encoded(binary(), message_of("0100", {{32, "123456"}})),
            bytes("0100 0000000100000000 06123456"));
}

TEST(Pitfalls, TheSecondaryBitmapIsInUpperCase) {
  EXPECT_EQ(encoded(ascii(), message_of("0800", {{69, "840"}, {70, "301"}})),
            "080080000000000000000C00000000000000840301");
}

TEST(Pitfalls, MultiByteTextShiftsNoField) {
  const std::string wire = "01000000000000018000005Café840";
  const Fields fields{{48, "Café"}, {49, "840"}};
  EXPECT_EQ(fields_of(decoded(ascii(), wire)), fields);
  EXPECT_EQ(encoded(ascii(), message_of("0100", fields)), wire);
}

TEST(Pitfalls, AnEmptySecondaryBitmapIsNotSent) {
  EXPECT_EQ(encoded(ascii(), message_of("0800", {{11, "000001"}})), "08000020000000000000000001");
}

TEST(Pitfalls, ABitmapOfTheWrongWidthIsAnError) {
  const Dialect raw_bitmap = dialect_of("extends = 'iso87-ascii'\nbitmap_encoding = 'binary'");
  EXPECT_EQ(decode_fault(raw_bitmap, "02000020000000000000000001").kind, truncated);
  EXPECT_EQ(decode_fault(ascii(), "0200" + bytes("1000000000000000") + "000000001000"),
            (Fault{bad_character, Fault::bitmap, 4}));
}

TEST(Pitfalls, SignedAmountsCountTheirSign) {
  const Fields fields{{28, "D00000250"}, {97, "C0000000000001000"}};
  const std::string wire = "050080000010000000000000000080000000D00000250C0000000000001000";
  EXPECT_EQ(encoded(ascii(), message_of("0500", fields)), wire);
  EXPECT_EQ(fields_of(decoded(ascii(), wire)), fields);
}

TEST(Pitfalls, AnEbcdicFieldHasAnEbcdicPrefix) {
  EXPECT_EQ(encoded(ebcdic(), message_of("0100", {{2, "4111111111111111"}})).substr(12, 2),
            bytes("F1F6"));
}

TEST(Pitfalls, AProcessingCodeOfZerosGoesBothWays) {
  const std::string wire = "01002000000000000000000000";
  EXPECT_EQ(encoded(ascii(), decoded(ascii(), wire)), wire);
}

}  // namespace
}  // namespace iso8583
