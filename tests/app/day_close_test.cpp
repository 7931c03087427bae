#include <fmt/core.h>
#include <gmock/gmock.h>

#include <future>
#include <sstream>

#include "app/clearing/day.hpp"
#include "tests/net/test_socket.hpp"

namespace app {
namespace {

TEST(DayClose, DoesNotTakeAnEmptyAnswerForAClosedDay) {
  net::TestSocket server = net::TestSocket::bound();
  server.listen();
  auto peer = std::async(std::launch::async, [&] {
    const auto answer = [&](std::string_view request_end, std::string_view body) {
      net::TestSocket client = server.accept();
      static_cast<void>(client.read_through(request_end));
      client.send(
          fmt::format("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}",
                      body.size(), body));
    };
    answer("\r\n\r\n", R"({"date":"2026-03-14","missing":[],"needs_force":false})");
    answer("false}", "");
  });
  auto api = ApiClient::create({fmt::format("http://127.0.0.1:{}", server.port()), "secret"});
  std::istringstream in;
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(day_close({}, api.value(), {in, out, err}), ExitStatus::failed);
  peer.get();
  EXPECT_THAT(err.str(), testing::HasSubstr("does not show that the day was closed"));
}

}  // namespace
}  // namespace app
