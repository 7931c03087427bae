#include "iso8583/frame.hpp"

#include <gtest/gtest.h>

#include "tests/iso8583/support.hpp"

namespace iso8583 {
namespace {

std::string framed(std::string_view name, std::string_view body, std::string_view request = {}) {
  const Framing framing = parse_framing(name).value();
  std::string out = "earlier";
  const std::size_t start = begin_frame(framing, out, request);
  out += body;
  const bool fits = finish_frame(framing, out, start);
  EXPECT_EQ(fits, out != "earlier");
  return out.substr(start);
}

FrameError error_of(std::string_view name, std::string_view input, std::size_t limit = 100) {
  return first_frame(parse_framing(name).value(), input, limit).error();
}

TEST(Frames, AreWrittenAndFoundWhereverTheStreamIsSplit) {
  const std::string body = "twelve bytes";
  for (const auto& [name, head] :
       std::map<std::string, std::string>{{"binary2", bytes("000C")},
                                          {"bcd2", bytes("0012")},
                                          {"ASCII4", "0012"},
                                          {"binary2+inclusive", bytes("000E")},
                                          {"ascii4+inclusive+text=ISO+a", "0021ISO+a"},
                                          {"binary2+tpdu", bytes("0011 6000000000")},
                                          {"bcd2+tpdu=6000010002", bytes("0017 6000010002")},
                                          {"binary2+hex=aB01", bytes("000E AB01")},
                                          {"binary2+echo=3", bytes("000F 000000")}}) {
    SCOPED_TRACE(name);
    const std::string one = head + body;
    EXPECT_EQ(framed(name, body), one);
    const std::string stream = one + one;
    for (std::size_t size = 0; size <= stream.size(); ++size) {
      const auto frame = first_frame(parse_framing(name).value(),
                                     std::string_view(stream).substr(0, size), body.size());
      ASSERT_EQ(frame.has_value(), size >= one.size());
      if (frame) {
        EXPECT_EQ(frame->body, body);
        EXPECT_EQ(frame->size, one.size());
        EXPECT_FALSE(frame->keep_alive);
      } else {
        EXPECT_EQ(frame.error(), FrameError::incomplete);
      }
    }
  }
}

TEST(Frames, AReplySwapsATpduAndEchoesAHeader) {
  const std::string request = bytes("0006 6000010002 41");
  const Frame frame = first_frame(parse_framing("binary2+tpdu").value(), request, 100).value();
  EXPECT_EQ(framed("binary2+tpdu", "B", frame.header), bytes("0006 6000020001 42"));
  EXPECT_EQ(framed("ascii4+echo=3", "B", "xyz"), "0004xyzB");
}

TEST(Frames, ALengthOfZeroIsAKeepAlive) {
  for (const auto& [name, input] :
       std::map<std::string, std::string>{{"binary2+tpdu", bytes("0000")},
                                          {"ascii4", "0000"},
                                          {"bcd2+inclusive", bytes("0002")}}) {
    const Frame frame = first_frame(parse_framing(name).value(), input, 100).value();
    EXPECT_TRUE(frame.keep_alive) << name;
    EXPECT_EQ(frame.size, input.size());
  }
}

TEST(Frames, ABrokenOneIsKnownFromItsLength) {
  EXPECT_EQ(error_of("binary2", bytes("0064")), FrameError::incomplete);
  EXPECT_EQ(error_of("binary2", bytes("0065")), FrameError::too_large);
  EXPECT_EQ(error_of("bcd2", bytes("001A")), FrameError::bad_length);
  EXPECT_EQ(error_of("ascii4", "GET "), FrameError::bad_length);
  EXPECT_EQ(error_of("binary2+tpdu", bytes("0004")), FrameError::bad_length);
  EXPECT_EQ(error_of("binary2+inclusive", bytes("0001")), FrameError::bad_length);
  EXPECT_EQ(error_of("ascii4+text=ISO", "0004IS0x"), FrameError::bad_header);
}

TEST(Frames, OneTooLongForItsLengthIsTakenBack) {
  EXPECT_EQ(framed("ascii4", std::string(9'999, 'a')).substr(0, 4), "9999");
  EXPECT_EQ(framed("ascii4", std::string(10'000, 'a')), "");
  EXPECT_EQ(framed("binary2", std::string(65'535, 'a')).substr(0, 2), bytes("FFFF"));
  EXPECT_EQ(framed("binary2+tpdu", std::string(65'531, 'a')), "");
}

TEST(Frames, ABadNameIsRefused) {
  for (const char* name : {"", "binary4", "binary2+crc", "binary2+tpdu=60", "binary2+hex=0",
                           "binary2+text=", "binary2+echo=0", "binary2+echo=65"}) {
    EXPECT_FALSE(parse_framing(name)) << name;
  }
}

}  // namespace
}  // namespace iso8583
