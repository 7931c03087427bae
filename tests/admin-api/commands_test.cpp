#include <future>
#include <limits>
#include <set>

#include "tests/admin-api/live_api.hpp"

namespace admin_api {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* mzn = R"({"currency":"MZN"})";

/// Holds a thread of the server until the test lets go.
class Gate {
 public:
  void pass() {
    reached_.set_value();
    opened_.get_future().wait();
  }
  void await_arrival() { reached_.get_future().wait(); }
  void open() { opened_.set_value(); }

 private:
  std::promise<void> reached_;
  std::promise<void> opened_;
};

class Commands : public LiveApi {
 protected:
  Answer keyed(const std::string& key, std::string_view body = mzn,
               std::string_view target = "/v1/wallets") {
    return send(owner, "POST", target, body, {{"Idempotency-Key", key}});
  }

  Texts wallets() { return get("/v1/wallets").each("id"); }

  std::size_t erase_expired() {
    return test::must(node->tables.idempotency.erase_expired(*node->issuer.store));
  }

  void stall_writer() {
    node->issuer.store->submit([&](tables::Step&) { gate.pass(); }, [](store::Fate) {});
    gate.await_arrival();
  }

  Gate gate;
};

TEST_F(Commands, ARetryGetsTheFirstReplyAndChangesNothing) {
  const Answer first = keyed("k");
  EXPECT_EQ(first.header("Idempotent-Replayed"), "");
  for (const char* key : {"k", "\"k\""}) {
    const Answer again = keyed(key);
    EXPECT_EQ(again.status, 201);
    EXPECT_EQ(again.body, first.body);
    EXPECT_EQ(again.header("Idempotent-Replayed"), "true");
  }
  restart();
  EXPECT_EQ(keyed("k").body, first.body);
  EXPECT_THAT(wallets(), ElementsAre(first["/id"]));
  EXPECT_THAT(get("/v1/audit").each("id"), SizeIs(1));
}

// The two faults reported in FINERACT-2485.
TEST_F(Commands, AKeyReusedWithAnotherBodyOrPathIsRefused) {
  const std::string reused = "422 Idempotency-Key:IDEMPOTENCY_KEY_REUSED";
  const std::string first = keyed("k").body;
  EXPECT_EQ(keyed("k", R"({"currency":"USD"})").refusal(), reused);
  EXPECT_THAT(wallets(), SizeIs(1));
  EXPECT_EQ(keyed("k").body, first);

  const auto add_card = [&](const char* pan) {
    return "/v1/cards/" + show(node->issuer.add_card(pan, {0, base::Currency::mzn}).id);
  };
  const std::string other = add_card("5555555555554444");
  EXPECT_EQ(keyed("f", "", add_card("4111111111111111") + "/freeze").status, 200);
  EXPECT_EQ(keyed("f", "", other + "/freeze").refusal(), reused);
  EXPECT_EQ(get(other)["/status"], "active");
}

TEST_F(Commands, ACorrectedRetrySucceeds) {
  create("/v1/wallets", {{"currency", "MZN"}, {"reference", "taken"}});
  EXPECT_EQ(keyed("k", R"({"currency":"nope"})").status, 422);
  EXPECT_EQ(keyed("k", R"({"currency":"MZN","reference":"taken"})").status, 409);
  const Answer corrected = keyed("k");
  EXPECT_EQ(corrected.status, 201);
  EXPECT_EQ(corrected.header("Idempotent-Replayed"), "");
}

TEST_F(Commands, AKeyBelongsToItsToken) {
  const std::string first = keyed("k")["/id"];
  owner = make_token("owner");
  EXPECT_NE(keyed("k")["/id"], first);
}

TEST_F(Commands, AKeyHasALimitAndCanBeDemanded) {
  router
      .command("POST", "/test/pay", Permission::operate,
               [](Call&) -> Command { return [](Change&) { return ok({}); }; })
      .needs_key = true;
  start_api();
  EXPECT_EQ(post("/test/pay").refusal(), "400 Idempotency-Key:REQUIRED");
  EXPECT_EQ(keyed(std::string(255, 'k'), "", "/test/pay").status, 200);
  for (const std::string& key : Texts{std::string(256, 'k'), "\"\"", "\xC3\xA9"}) {
    EXPECT_EQ(keyed(key).refusal(), "400 Idempotency-Key:INVALID_FORMAT");
  }
}

TEST_F(Commands, ParallelRetriesTakeEffectOnce) {
  std::vector<std::future<Answer>> copies(16);
  for (auto& copy : copies) {
    // The reference is not in memory, so each copy is deferred and run again.
    copy = std::async(std::launch::async,
                      [&] { return keyed("k", R"({"currency":"MZN","reference":"r"})"); });
  }
  std::set<std::string> bodies;
  int originals = 0;
  for (auto& copy : copies) {
    const Answer answer = copy.get();
    EXPECT_EQ(answer.status, 201);
    bodies.insert(answer.body);
    if (answer.header("Idempotent-Replayed").empty()) ++originals;
  }
  EXPECT_THAT(bodies, SizeIs(1));
  EXPECT_EQ(originals, 1);
  EXPECT_THAT(wallets(), SizeIs(1));
}

TEST_F(Commands, ANewKeyIsKnownAsNewWithoutReadingTheDisk) {
  for (int i = 0; i < 10; ++i) keyed(std::to_string(i));
  restart();
  for (int i = 10; i < 20; ++i) keyed(std::to_string(i));
  EXPECT_EQ(node->issuer.store->statistics().deferrals, 0U);
}

TEST_F(Commands, AKeyIsKeptToTheEndOfTheNextDay) {
  const base::Instant now = base::wall_clock();
  const auto midnight = std::chrono::ceil<std::chrono::days>(now) - now;
  clock_ahead = midnight + 23h;
  const std::string first = keyed("k")["/id"];
  clock_ahead = midnight + 47h + 50min;
  const std::string second = keyed("later")["/id"];
  restart();
  EXPECT_EQ(erase_expired(), 0U);
  EXPECT_EQ(keyed("k")["/id"], first);

  clock_ahead = midnight + 48h + 1min;
  const std::string third = keyed("k")["/id"];
  EXPECT_NE(third, first);
  EXPECT_EQ(erase_expired(), 1U);
  EXPECT_EQ(erase_expired(), 0U);
  restart();
  EXPECT_EQ(keyed("k")["/id"], third);
  EXPECT_EQ(keyed("later")["/id"], second);
}

TEST_F(Commands, ExpiredKeysAreErasedInSlices) {
  test::must(node->issuer.store->run([&](tables::Step& step) {
    for (std::size_t i = 0; i <= Idempotency::erase_slice; ++i) {
      StoredReply reply{.status = 200};
      std::to_string(i).copy(reply.id.hash.data(), reply.id.hash.size());
      node->tables.idempotency.put(reply, step);
    }
  }));
  clock_ahead = 48h;
  EXPECT_EQ(erase_expired(), Idempotency::erase_slice);
  EXPECT_EQ(erase_expired(), 1U);
}

TEST_F(Commands, ARefusalUndoesWhatItsStepChanged) {
  std::atomic<bool> announced = false;
  router.command("POST", "/test/half", Permission::operate, [&](Call&) -> Command {
    return [&](Change& change) -> Outcome {
      test::must(wallets::create_tenant(change.services.issuing.wallets, "half", "H", change.step));
      change.after_commit = [&] { announced = true; };
      return base::fail(base::ErrorCode::insufficient_funds, "amount", "is too much");
    };
  });
  start_api();
  EXPECT_EQ(post("/test/half").refusal(), "422 amount:INSUFFICIENT_FUNDS");
  EXPECT_FALSE(announced);
  EXPECT_EQ(get("/v1/tenants/half").status, 404);
  EXPECT_THAT(get("/v1/audit").each("code"), ElementsAre("INSUFFICIENT_FUNDS"));
}

TEST_F(Commands, AFullDiskRefusesChangesButStillReadsAndReplays) {
  const std::string first = keyed("k").body;
  reserve_bytes = std::numeric_limits<std::uint64_t>::max();
  restart();
  EXPECT_EQ(keyed("new").refusal(), "503 :UNAVAILABLE");
  EXPECT_EQ(keyed("k").body, first);
  EXPECT_THAT(wallets(), SizeIs(1));
  EXPECT_EQ(get("/readyz")["/errors/0/message"], "the disk is nearly full");
}

TEST_F(Commands, AStalledWriterDelaysOnlyCommandsAndTheirNumberIsBounded) {
  settings.limits.commands = 1;
  start_api();
  stall_writer();
  const auto attempt = [&] { return post("/v1/wallets", mzn); };
  std::array calls{std::async(std::launch::async, attempt),
                   std::async(std::launch::async, attempt)};
  std::size_t refused = 0;
  while (calls.at(refused).wait_for(1ms) != std::future_status::ready) refused = 1 - refused;
  const Answer busy = calls.at(refused).get();
  EXPECT_EQ(busy.refusal(), "503 :UNAVAILABLE");
  EXPECT_EQ(busy.header("Retry-After"), "1");

  for (const char* target : {"/healthz", "/readyz", "/metrics", "/v1/status", "/v1/me"}) {
    EXPECT_EQ(get(target).status, 200) << target;
  }
  EXPECT_EQ(send("wrong", "POST", "/v1/wallets", mzn).status, 401);
  EXPECT_THAT(wallets(), IsEmpty());
  gate.open();
  EXPECT_EQ(calls.at(1 - refused).get().status, 201);
}

TEST_F(Commands, ALongReportDelaysNoOtherRead) {
  router
      .query("GET", "/test/report", Permission::read,
             [&](Call&) -> Query {
               return [&](const View&) {
                 gate.pass();
                 return ok({});
               };
             })
      .slow = true;
  settings.limits.reports = 1;
  settings.limits.query_threads = 1;
  start_api();
  auto report = std::async(std::launch::async, [&] { return get("/test/report"); });
  gate.await_arrival();
  EXPECT_EQ(get("/v1/tenants").status, 200);
  EXPECT_EQ(get("/metrics").status, 200);
  EXPECT_EQ(get("/v1/trial-balance").status, 503);
  gate.open();
  EXPECT_EQ(report.get().status, 200);
}

TEST_F(Commands, AClientThatWaitsForEachAnswerIsNeverTooMany) {
  settings.limits = {.probes = 1, .reports = 1, .streams = 1};
  start_api();
  for (const char* target : {"/metrics", "/v1/trial-balance", "/v1/exports/wallets"}) {
    for (int turn = 0; turn < 100; ++turn) ASSERT_EQ(get(target).status, 200) << target;
  }
}

TEST_F(Commands, AStreamIsAuditedAtBothEndsAndEndsWithItsRefusal) {
  router
      .stream("POST", "/test/load", Permission::operate,
              [](Call& call) -> Stream {
                return [&body = call.request.body](Lines& lines) -> base::Result<void, Refusal> {
                  if (body != "early") lines.send({{"bytes", body.size()}});
                  if (body == "good") return {};
                  return base::fail(base::ErrorCode::invalid_value, "line 2", "is bad");
                };
              })
      .raw_body = true;
  start_api();
  EXPECT_EQ(post("/test/load", "good").body, "{\"bytes\":4}\n");
  EXPECT_EQ(post("/test/load", "early").refusal(), "422 line 2:INVALID_VALUE");
  EXPECT_EQ(post("/test/load", "later").body,
            "{\"bytes\":5}\n"
            R"({"errors":[{"field":"line 2","message":"is bad","code":"INVALID_VALUE"}]})"
            "\n");
  EXPECT_THAT(get("/v1/audit").each("outcome"),
              ElementsAre("refused", "started", "refused", "started", "done", "started"));
}

}  // namespace
}  // namespace admin_api
