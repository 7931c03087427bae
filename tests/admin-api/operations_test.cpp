#include <boost/json/serialize.hpp>

#include "admin-api/gate.hpp"
#include "admin-api/tokens.hpp"
#include "switch/switch.hpp"
#include "tests/admin-api/live_api.hpp"
#include "tests/net/test_socket.hpp"
#include "tests/switch/link_dependencies.hpp"

namespace admin_api {
namespace {

using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Operations = LiveApi;

TEST_F(Operations, ReadinessFollowsTheServerAndTheStore) {
  EXPECT_EQ(send("", "GET", "/readyz").status, 200);
  serving = false;
  EXPECT_EQ(send("", "GET", "/readyz").refusal(), "503 :UNAVAILABLE");
  serving = true;
  node->issuer.store->stop();
  EXPECT_EQ(send("", "GET", "/readyz").status, 503);
  EXPECT_EQ(post("/v1/wallets", R"({"currency":"MZN"})").status, 503);
  EXPECT_EQ(send("", "GET", "/healthz").status, 200);
}

TEST_F(Operations, TheClockAlarmShowsUntilItIsAccepted) {
  timers_paused = true;
  const Answer status = get("/v1/status");
  EXPECT_EQ(status["/version"], "1.2.3");
  EXPECT_EQ(status["/clock/paused"], "true");
  EXPECT_EQ(status["/clock/jump_seconds"], "7200");
  EXPECT_THAT(get("/metrics").body, HasSubstr("\nholdfast_timers_paused 1\n"));
  EXPECT_THAT(get("/metrics").body, HasSubstr("\nholdfast_clock_jump_seconds 7200\n"));

  EXPECT_EQ(post("/v1/clock/accept").status, 200);
  EXPECT_EQ(get("/v1/status")["/clock/paused"], "false");
  EXPECT_THAT(get("/v1/audit").each("action"), ElementsAre("POST /v1/clock/accept"));
}

TEST_F(Operations, MetricsCountRoutesAndNeverWhatWasTyped) {
  for (const char* target : {"/v1/cards/typed-1", "/v1/cards/typed-2", "/typed-3"}) get(target);
  send("", "GET", "/v1/me");
  const Answer metrics = send("", "GET", "/metrics");
  for (const char* line : {R"({method="GET",route="/v1/cards/{id}",status="404"} 2)",
                           R"({method="other",route="unmatched",status="404"} 1)",
                           R"({method="GET",route="/v1/me",status="401"} 1)"}) {
    EXPECT_THAT(metrics.body, HasSubstr(fmt::format("\nholdfast_http_requests_total{}\n", line)));
  }
  EXPECT_THAT(metrics.body, Not(HasSubstr("typed")));
}

TEST_F(Operations, MetricsNeedATokenFromAnotherMachine) {
  using V4 = std::array<std::uint8_t, 4>;
  const TokenDirectory no_tokens;
  Request request{.method = "GET", .path = {"metrics"}, .peer = net::Address(V4{127, 0, 0, 1})};
  EXPECT_TRUE(authenticate(*router.find(request), request, no_tokens, node->issuer.keys()));
  request.peer = net::Address(V4{192, 0, 2, 1});
  EXPECT_FALSE(authenticate(*router.find(request), request, no_tokens, node->issuer.keys()));
}

TEST_F(Operations, WithoutASwitchThereAreNoLinks) {
  EXPECT_THAT(get("/v1/links").each("name"), IsEmpty());
  EXPECT_EQ(get("/v1/links/processor/traffic").refusal(), "404 name:NOT_FOUND");
}

class Links : public LiveApi {
 protected:
  Links() {
    node->issuer.add_card("4111111111111111", {10'000, base::Currency::mzn});
    const auto section =
        must(base::Section::parse("name = 'processor'\nlisten = '127.0.0.1:0'", "holdfast.toml"));
    links = must(switching::Switch::start({must(switching::parse_link(section, folder.path()))},
                                          test::link_dependencies(node->issuer)));
    start_api();
    processor.connect(links->port("processor").value_or(0));
  }

  /// An 0100 for MZN 25.00 with fields 2, 3, 4, 7, 11, 41 and 49, cut to `size` bytes.
  void authorize(std::size_t size = std::string::npos) {
    const std::string message = std::string(
                                    "01007220000000808000164111111111111111000000"
                                    "0000000025000314101518000001TERM0001943")
                                    .substr(0, size);
    processor.send(std::string{'\0', static_cast<char>(message.size())} + message);
    processor.read(static_cast<unsigned char>(processor.read(2).at(1)));
  }

  /// Returns once the watch has begun.
  net::TestSocket watch(const std::string& token) {
    net::TestSocket socket;
    socket.connect(api->port());
    socket.send("GET /v1/links/processor/traffic HTTP/1.0\r\nAuthorization: Bearer " + token +
                "\r\n\r\n");
    EXPECT_THAT(socket.read_through("\r\n\r\n"), HasSubstr(" 200 "));
    return socket;
  }

  net::TestSocket processor;
};

TEST_F(Links, TheirCountersAreInTheApiAndTheMetrics) {
  authorize();
  EXPECT_THAT(get("/v1/links").each("name"), ElementsAre("processor"));
  const Answer link = get("/v1/links/processor");
  EXPECT_EQ(link["/connection_count"], "1");
  EXPECT_EQ(link["/counters/received/authorization"], "1");
  EXPECT_EQ(link["/counters/answers"], R"({"approved":1})");
  EXPECT_THAT(get("/v1/transactions").each("link"), ElementsAre("processor"));
  EXPECT_EQ(get("/v1/links/other").status, 404);
  EXPECT_EQ(get("/v1/links/other/traffic").status, 404);

  const std::string metrics = get("/metrics").body;
  for (const char* line : {R"(answers_total{link="processor",reason="approved"} 1)",
                           R"(answers_total{link="processor",reason="card_lost"} 0)",
                           R"(latency_seconds_bucket{link="processor",le="+Inf"} 1)",
                           R"(latency_seconds_count{link="processor"} 1)"}) {
    EXPECT_THAT(metrics, HasSubstr(fmt::format("\nholdfast_link_{}\n", line)));
  }
}

TEST_F(Links, AWatchShowsMaskedTrafficAndDecodeErrors) {
  net::TestSocket watcher = watch(owner);
  authorize();
  authorize(82);
  std::string lines = watcher.read_through(R"("field":"49")");
  lines += watcher.read_through("\n");
  EXPECT_THAT(lines, HasSubstr("411111******1111"));
  EXPECT_THAT(lines, HasSubstr(R"("way":"out")"));
  EXPECT_THAT(lines, HasSubstr(R"("field":"49","offset":80)"));
  EXPECT_THAT(lines, Not(HasSubstr("4111111111111111")));
  EXPECT_TRUE(agrees_with_openapi(serialize(JsonObject{{"method", "GET"},
                                                       {"target", "/v1/links/processor/traffic"},
                                                       {"status", 200},
                                                       {"content_type", "application/x-ndjson"},
                                                       {"reply", lines}})));
}

TEST_F(Links, AWatchEndsWhenItsTokenIsRevokedOrTheServerStops) {
  const Answer token = post("/v1/tokens", R"({"name":"watcher","role":"admin"})");
  net::TestSocket revoked = watch(token["/secret"]);
  net::TestSocket kept = watch(owner);
  post("/v1/tokens/" + token["/id"] + "/revoke");
  EXPECT_NO_THROW(revoked.read_to_end());
  authorize();
  EXPECT_THAT(kept.read_through("0110"), HasSubstr("0110"));
  api->stop();
  EXPECT_NO_THROW(kept.read_to_end());
}

}  // namespace
}  // namespace admin_api
