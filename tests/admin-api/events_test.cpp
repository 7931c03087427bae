#include <condition_variable>
#include <thread>

#include "admin-api/webhooks/signature.hpp"
#include "tests/admin-api/back_office.hpp"

namespace admin_api {
namespace {

/// A tenant's server.
class EventReceiver {
 public:
  static constexpr int never_answers = 0;

  EventReceiver() {
    server_ = test::must(HttpServer::start(
        {.listen = {"127.0.0.1", 0}}, {.handle = [this](Request request, const Reply& reply) {
          const std::lock_guard lock(mutex_);
          got_.push_back({0, std::move(request.headers), std::move(request.body)});
          status == never_answers ? unanswered_.push_back(reply) : reply({.status = status});
          arrived_.notify_all();
        }}));
  }
  ~EventReceiver() {
    const std::lock_guard lock(mutex_);
    unanswered_.clear();
  }

  [[nodiscard]] std::string url() const {
    return fmt::format("http://127.0.0.1:{}/", server_->port());
  }

  /// Waits for the delivery with this place.
  Answer at(std::size_t place) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, std::chrono::seconds(12), [&] { return got_.size() > place; });
    return got_.at(place);
  }

  std::atomic<int> status = 200;

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Answer> got_;
  std::vector<Reply> unanswered_;
  std::unique_ptr<HttpServer> server_;
};

class Events : public BackOffice {
 protected:
  /// Returns its path.
  std::string subscribe(const EventReceiver& to) {
    webhook_reach.allowed = {test::must(net::AddressRange::parse("127.0.0.1"))};
    start_api();
    const Answer made =
        post("/v1/webhook-endpoints",
             serialize(JsonObject{{"url", to.url()}, {"types", JsonArray{"transfers.*"}}}));
    secret = made["/secret"];
    return "/v1/webhook-endpoints/" + made["/id"];
  }

  Answer await(const std::string& path, std::string_view pointer, std::string_view value) {
    for (int tries = 0; tries < 1'000 && get(path)[pointer] != value; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    Answer state = get(path);
    EXPECT_EQ(state[pointer], value);
    return state;
  }

  /// The header as a receiver with these secrets works it out.
  static std::string signatures_of(const Answer& got, Texts secrets) {
    for (std::string& text : secrets) {
      constexpr std::string_view digits =
          "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
      std::string bytes;
      std::size_t bits = 0;
      unsigned count = 0;
      for (const char digit : text.substr(6, 43)) {
        bits = bits << 6U | digits.find(digit);
        count += 6;
        if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
      }
      text = bytes;
    }
    const base::Instant sent(std::chrono::seconds(std::stoll(got.header("webhook-timestamp"))));
    return Answer{0, webhook_headers(got["/id"], sent, got.body, secrets)}.header(
        "webhook-signature");
  }

  std::string secret;
};

TEST_F(Events, ComeOldestFirstForTheRightTenantAndResume) {
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  purchase(test_pan, 1);
  adjust(wallet, 1);
  post("/v1/wallets/" + wallet + "/close", R"({"reason":"refused"})");
  post("/v1/wallets/" + wallet + "/block", R"({"reason":"r"})");
  send(owner, "DELETE", "/v1/programs/default/decision-webhook");
  EXPECT_THAT(walk("/v1/events?limit=2&tenant_id=default", "type"),
              testing::ElementsAre("transactions.financial", "transfers.completed",
                                   "manual_postings.create", "wallets.block",
                                   "programs.decision_webhook.delete"));
  EXPECT_THAT(send(make_token("admin", "other"), "GET", "/v1/events").each("type"),
              testing::ElementsAre("tenants.create", "tokens.create"));
  EXPECT_EQ(get("/v1/events?type=wallets.blok").status, 400);

  const Answer before = get("/v1/events?type=wallets.*");
  EXPECT_EQ(before["/data/0/data/target_id"], wallet);
  EXPECT_EQ(get("/v1/events/" + before["/data/0/id"]).body, before["/data/0"]);
  restart();
  post("/v1/wallets/" + wallet + "/unblock", R"({"reason":"r"})");
  EXPECT_THAT(get("/v1/events?type=wallets.*&cursor=" + before["/next"]).each("type"),
              testing::ElementsAre("wallets.unblock"));
  EXPECT_THAT(get("/v1/events?since=" + before["/data/0/timestamp"]).each("type"),
              testing::SizeIs(4));
}

TEST_F(Events, AreDeliveredSignedAndInOrderPastAnEndpointThatHangs) {
  EventReceiver stuck;
  EventReceiver receiver;
  stuck.status = EventReceiver::never_answers;
  EXPECT_EQ(post("/v1/webhook-endpoints", serialize(JsonObject{{"url", receiver.url()}})).refusal(),
            "422 url:INVALID_VALUE");
  adjust(wallet, 99);
  subscribe(stuck);
  const std::string path = subscribe(receiver);
  for (int amount = 1; amount <= 3; ++amount) adjust(wallet, amount);
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_EQ(receiver.at(i)["/data/amount"], std::to_string(i + 1));
  EXPECT_EQ(receiver.at(0).header("webhook-signature"), signatures_of(receiver.at(0), {secret}));
  EXPECT_EQ(stuck.at(0).body, receiver.at(0).body);

  const std::string newer = post(path + "/rotate-secret")["/secret"];
  post(path + "/replay", serialize(JsonObject{{"event_id", receiver.at(1)["/id"]}}));
  EXPECT_EQ(receiver.at(3).body, receiver.at(1).body);
  EXPECT_EQ(receiver.at(3).header("webhook-signature"),
            signatures_of(receiver.at(3), {newer, secret}));
  await(path, "/replays", "[]");
  restart();
  adjust(wallet, 4);
  EXPECT_EQ(receiver.at(4)["/data/amount"], "4");
  post(path + "/replay", R"({"since":"2001-01-01"})");
  EXPECT_EQ(receiver.at(5)["/data/amount"], "99");
  api.reset();
}

TEST_F(Events, WaitAfterAFailureAndStopAt410) {
  EventReceiver receiver;
  const std::string path = subscribe(receiver);
  receiver.status = 500;
  adjust(wallet, 1);
  adjust(wallet, 2);
  EXPECT_EQ(await(path, "/failed_attempts", "1")["/failures/0/status"], "500");
  receiver.status = 410;
  await(path, "/status", "gone");
  receiver.status = 204;
  post(path + "/enable");
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(receiver.at(i)["/data/amount"], "1");
  EXPECT_EQ(receiver.at(3)["/data/amount"], "2");
  EXPECT_THAT(get("/v1/events?type=webhook_endpoints.*").each("type"),
              testing::ElementsAre("webhook_endpoints.create", "webhook_endpoints.enable"));
  api.reset();
}

TEST(WebhookBackOff, GivesUpAfterAboutThreeDays) {
  using namespace std::chrono_literals;
  WebhookEndpoint endpoint;
  base::Instant now;
  for (endpoint.note_failure({now}); endpoint.status == EndpointStatus::enabled;) {
    now = endpoint.retry_at;
    endpoint.note_failure({now});
  }
  EXPECT_EQ(endpoint.status, EndpointStatus::failed);
  EXPECT_EQ(now.time_since_epoch(), 75h + 35min + 5s);  // The specification's example.
}

}  // namespace
}  // namespace admin_api
