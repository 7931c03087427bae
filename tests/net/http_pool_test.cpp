#include "net/http_pool.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/net/test_socket.hpp"

namespace net {
namespace {

using namespace std::chrono_literals;
using base::ErrorCode;

class HttpPoolTest : public testing::Test {
 protected:
  HttpPoolTest() { listener.listen(); }

  void start(std::vector<AddressRange> allowed) {
    pool = HttpPool::start({.reach = Reach{std::move(allowed)}}, 2).value();
  }

  std::future<base::Result<HttpReply>> post(std::string body, std::chrono::milliseconds time = 20s,
                                            const std::string& start = "http://127.0.0.1:") {
    const auto outcome = std::make_shared<std::promise<base::Result<HttpReply>>>();
    pool->post({start + std::to_string(listener.port()), {}, std::move(body), time},
               [outcome](base::Result<HttpReply> reply) { outcome->set_value(std::move(reply)); });
    return outcome->get_future();
  }

  TestSocket accept_through(std::string_view body) {
    TestSocket peer = listener.accept();
    EXPECT_THAT(peer.read_through(body), testing::EndsWith(std::string(body)));
    return peer;
  }

  const AddressRange loopback = AddressRange::parse("127.0.0.1").value();
  TestSocket listener = TestSocket::bound();
  std::unique_ptr<HttpPool> pool;
};

TEST_F(HttpPoolTest, ASlowRequestDelaysNoOtherAndOneTooManyFailsAtOnce) {
  start({loopback});
  auto slow = post("first");
  const TestSocket silent = accept_through("first");
  auto quick = post("second");
  const TestSocket answering = accept_through("second");
  EXPECT_EQ(post("third").get().error().code, ErrorCode::limit_exceeded);
  answering.send("HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\nok");
  EXPECT_EQ(quick.get().value().body, "ok");
  EXPECT_EQ(post("fourth", 50ms).get().error().code, ErrorCode::unavailable);

  pool->stop();
  EXPECT_EQ(slow.get().error().message, "the server is stopping");
  EXPECT_EQ(post("fifth").get().error().message, "the server is stopping");
}

TEST_F(HttpPoolTest, ConnectsToNoAddressOutOfItsReach) {
  start({});
  EXPECT_EQ(post("").get().error().code, ErrorCode::forbidden);
  EXPECT_EQ(post("", 20s, "https://127.0.0.1:").get().error().code, ErrorCode::forbidden);
}

TEST(Reach, IsThePublicInternetWithTlsAndWhatIsAllowed) {
  const Reach reach{{AddressRange::parse("10.1.0.0/16").value()}};
  const auto includes = [&](std::string_view text, bool with_tls) {
    return reach.includes(Address::parse(text).value_or(Address()), with_tls);
  };
  for (const char* address : {"1.1.1.1", "172.32.0.1", "100.128.0.1", "2606:4700::1"}) {
    EXPECT_TRUE(includes(address, true)) << address;
    EXPECT_FALSE(includes(address, false)) << address;
  }
  for (const char* address :
       {"0.0.0.0", "10.2.0.1", "100.64.0.1", "127.0.0.2", "169.254.0.1", "172.31.0.1",
        "192.168.0.1", "255.255.255.255", "::", "::1", "::ffff:10.2.0.1", "64:ff9b::a02:1",
        "2002:a02:1::1", "fd00::1", "fe80::1"}) {
    EXPECT_FALSE(includes(address, true)) << address;
  }
  EXPECT_TRUE(includes("10.1.2.3", false));

  EXPECT_TRUE(check_url("https://example.com/decide", {}));
  for (const char* url : {"http://example.com/", "https://LOCALHOST/", "https://[::1]/",
                          "https://user:word@example.com/", "ftp://example.com/", "example.com"}) {
    EXPECT_FALSE(check_url(url, {})) << url;
  }
}

}  // namespace
}  // namespace net
