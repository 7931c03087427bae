#include "net/http_client.hpp"

#include <gmock/gmock.h>

#include <future>

#include "tests/base/temp_folder.hpp"
#include "tests/net/test_socket.hpp"

namespace net {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class HttpClientTest : public testing::Test {
 protected:
  HttpClientTest() { listener.listen(); }

  [[nodiscard]] std::string url() const {
    return "http://127.0.0.1:" + std::to_string(listener.port()) + "/path";
  }

  /// Answers requests without bodies on one connection, and returns their heads.
  std::future<std::string> serve(std::vector<std::string> replies) {
    return std::async(std::launch::async, [this, replies = std::move(replies)] {
      TestSocket peer = listener.accept();
      std::string heads;
      for (const std::string& reply : replies) {
        heads += peer.read_through("\r\n\r\n");
        peer.send(reply);
      }
      return heads;
    });
  }

  TestSocket listener = TestSocket::bound();
  HttpClient client = HttpClient::create({.max_reply_bytes = 5}).value();
};

constexpr const char* hello = "HTTP/1.1 200 OK\r\nETag:  x \r\nContent-Length: 5\r\n\r\nhello";
constexpr const char* too_long = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nhello!";

TEST_F(HttpClientTest, KeepsItsConnectionButNotItsHeaders) {
  auto heads = serve({hello, hello});
  const HttpReply reply = client.send({.url = url(), .headers = {{"X-One", "1"}}}).value();
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.headers.find("etag"), "x");
  EXPECT_EQ(client.send({.method = "POST", .url = url()}).value().body, "hello");
  const std::string seen = heads.get();
  EXPECT_THAT(seen, StartsWith("GET /path HTTP/1.1\r\n"));
  EXPECT_THAT(seen, HasSubstr("X-One: 1\r\n"));
  EXPECT_THAT(seen.substr(seen.find("POST /path")), Not(HasSubstr("X-One")));
}

TEST_F(HttpClientTest, FollowsNoRedirect) {
  auto heads = serve({"HTTP/1.1 302 Found\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n"});
  EXPECT_EQ(client.send({.url = url()}).value().status, 302);
  heads.get();
}

TEST_F(HttpClientTest, LimitsTheReplyUnlessItIsStreamed) {
  auto heads = serve({too_long, "HTTP/1.1 403 No\r\nContent-Length: 2\r\n\r\nno", too_long});
  std::string streamed;
  const auto collect = [&](std::string_view bytes) {
    streamed += bytes;
    return true;
  };
  EXPECT_EQ(client.send({.url = url(), .on_body = collect}).value().body, "");
  EXPECT_EQ(client.send({.url = url(), .on_body = collect}).value().body, "no");
  EXPECT_EQ(streamed, "hello!");
  EXPECT_EQ(client.send({.url = url()}).error().code, base::ErrorCode::limit_exceeded);
  heads.get();
}

TEST_F(HttpClientTest, ReportsACutReply) {
  auto heads = serve({"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"});
  EXPECT_EQ(client.send({.url = url()}).error().code, base::ErrorCode::unavailable);
  heads.get();
}

TEST_F(HttpClientTest, GivesUpOnSilenceOrWhenTold) {
  const auto late = client.send({.url = url() + "?secret", .timeout = 50ms});
  EXPECT_THAT(late.error().text(), HasSubstr("timed out"));
  EXPECT_THAT(late.error().text(), Not(HasSubstr("secret")));
  const auto cancel = [](std::uint64_t) { return false; };
  EXPECT_THAT(client.send({.url = url(), .on_progress = cancel}).error().message,
              HasSubstr("aborted"));
}

TEST_F(HttpClientTest, RefusesOtherSchemesAndBrokenHeaders) {
  const base::TempFolder folder;
  EXPECT_EQ(client.send({.url = "file://" + folder.write("a", "a").string()}).error().field, "url");
  EXPECT_EQ(client.send({.url = url(), .headers = {{"A", "1\r\nB: 2"}}}).error().field, "headers");
  EXPECT_EQ(client.send({.method = "GET /x", .url = url()}).error().field, "method");
  EXPECT_EQ(HttpClient::create({.tls = {.ca = folder / "none"}}).error().field, folder / "none");
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs while the environment changes.
TEST_F(HttpClientTest, UsesNoProxyForLoopback) {
  const TestSocket refusing_proxy = TestSocket::bound();
  ::setenv("http_proxy", ("http://127.0.0.1:" + std::to_string(refusing_proxy.port())).c_str(), 1);
  ::unsetenv("no_proxy");
  ::unsetenv("NO_PROXY");
  auto heads = serve({hello});
  EXPECT_TRUE(client.send({.url = url()}));
  heads.get();
  ::unsetenv("http_proxy");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace net
