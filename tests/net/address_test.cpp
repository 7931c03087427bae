#include "net/address.hpp"

#include <gmock/gmock.h>

#include "net/http_text.hpp"

namespace net {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Endpoint, ReadsAddressesAndNames) {
  struct Row {
    const char* text;
    Endpoint expected;
    bool loopback;
  };
  for (const Row& row : {
           Row{"127.0.0.1:8583", {"127.0.0.1", 8583}, true},
           Row{"127.9.9.9:0", {"127.9.9.9", 0}, true},
           Row{"[::1]:65535", {"::1", 65535}, true},
           Row{"[::ffff:127.0.0.1]:1", {"127.0.0.1", 1}, true},
           Row{" LocalHost:80 ", {"localhost", 80}, true},
           Row{"0.0.0.0:80", {"0.0.0.0", 80}, false},
           Row{"[2001:DB8:0::1]:80", {"2001:db8::1", 80}, false},
           Row{"127.0.0.1.example.com:80", {"127.0.0.1.example.com", 80}, false},
       }) {
    EXPECT_EQ(Endpoint::parse(row.text), row.expected) << row.text;
    EXPECT_EQ(row.expected.is_loopback(), row.loopback) << row.text;
    EXPECT_EQ(Endpoint::parse(row.expected.text()), row.expected) << row.text;
  }
}

TEST(Endpoint, NamesTheMistake) {
  for (const auto& [text, cause] : {std::pair{"localhost", "host:port"},
                                    {"[::1]", "host:port"},
                                    {"http://localhost:80", "host:port"},
                                    {"::1:80", "brackets"},
                                    {"[host]:80", "IPv6"},
                                    {":80", "missing"},
                                    {"host:65536", "65535"},
                                    {"host:", "65535"},
                                    {"10.1:80", "neither"},
                                    {"256.0.0.1:80", "neither"},
                                    {"a b:80", "neither"}}) {
    const auto endpoint = Endpoint::parse(text);
    ASSERT_FALSE(endpoint) << text;
    EXPECT_THAT(endpoint.error().message, HasSubstr(cause)) << text;
  }
}

TEST(AddressRange, HoldsItsBlockAndNoMore) {
  struct Row {
    const char* range;
    const char* address;
    bool held;
  };
  for (const Row& row : {
           Row{"192.0.2.7", "192.0.2.7", true},
           Row{"192.0.2.7", "192.0.2.6", false},
           Row{"192.0.2.64/26", "192.0.2.63", false},
           Row{"192.0.2.64/26", "192.0.2.127", true},
           Row{"192.0.2.64/26", "192.0.2.128", false},
           Row{"192.0.2.0/24", "::ffff:192.0.2.9", true},
           Row{"::ffff:192.0.2.0/120", "192.0.2.9", true},
           Row{"0.0.0.0/0", "203.0.113.1", true},
           Row{"0.0.0.0/0", "2001:db8::1", false},
           Row{"::/0", "203.0.113.1", false},
           Row{"2001:db8::/33", "2001:db8:7fff::1", true},
           Row{"2001:db8::/33", "2001:db8:8000::", false},
       }) {
    const std::array ranges{AddressRange::parse(row.range).value()};
    EXPECT_EQ(any_contains(ranges, Address::parse(row.address).value_or(Address())), row.held)
        << row.range << " " << row.address;
  }
}

TEST(AddressRange, RefusesWhatIsUnclear) {
  for (const char* text : {"", "localhost", "10.0.0.0/33", "::/129", "10.0.0.0/", "10.0.0/8"}) {
    EXPECT_FALSE(AddressRange::parse(text)) << text;
  }
  EXPECT_THAT(AddressRange::parse("10.1.2.3/8").error().message, HasSubstr("10.0.0.0/8"));
}

TEST(Target, IsSplitBeforeItIsDecoded) {
  const Target target = parse_target("/v1//a%2Fb+c/?q=Jo%C3%A3o+%26+co&&flag&e=a=b").value();
  EXPECT_THAT(target.segments, ElementsAre("v1", "a/b+c"));
  EXPECT_THAT(target.query,
              ElementsAre(Pair("q", "João & co"), Pair("flag", ""), Pair("e", "a=b")));
  EXPECT_THAT(parse_target("http://localhost:1/v1").value().segments, ElementsAre("v1"));
  EXPECT_EQ(percent_encode("ã /~"), "%C3%A3%20%2F~");
  for (const char* text : {"", "v1", "/%", "/%4", "/%zz", "/%00", "/%FF", "/a/%2E%2e", "/?a=%"}) {
    EXPECT_FALSE(parse_target(text)) << text;
  }
}

}  // namespace
}  // namespace net
